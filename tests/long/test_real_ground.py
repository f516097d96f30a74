from tests.live.rigs.fixtures import *  # noqa: F403
from tests.live.rigs.real_site import build_on_both


def test_a_real_site_on_foot_on_minestom_ends_as_its_rehearsal_did(minestom, hodman, tmp_path):
    server = build_on_both(minestom, hodman, tmp_path, survival=True)
    assert not server.census().ground
