from tests.live.rigs.real_site import build_on_both


def test_a_real_site_on_minestom_ends_as_its_rehearsal_did(minestom, hodman, tmp_path):
    build_on_both(minestom, hodman, tmp_path, survival=False)
