from tests.live.rigs.fixtures import *  # noqa: F403
