import pytest

from tests.features.practice.scripted import Scene


@pytest.fixture
def scene():
    return Scene()


@pytest.fixture
def survival():
    return Scene(game_mode=Scene.SURVIVAL)
