"""A stand-in for a game on the proxy, and a picture of what one was sent."""

import numpy as np
from PIL import Image, ImageDraw

from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import Particles


class FakeScreen:
    def __init__(self, name="Owner", position=Vec3(0.5, 64, 0.5), dimension="overworld"):
        self.name, self.position, self.dimension = name, position, dimension
        self.received = []

    def send(self, message):
        self.received.append(message)

    def take(self):
        received, self.received = self.received, []
        return received


def points_of(messages, colour):
    return [each.position for each in messages if isinstance(each, Particles) and each.colour == colour]


def plot(clouds, path, *, side=560):
    """Each cloud is a list of points, drawn from the south-east and a little above."""
    image = Image.new("RGB", (side * len(clouds), side * 3 // 4), "#10202c")
    for number, cloud in enumerate(clouds):
        x, y, z = np.array(cloud).T
        across, down = 0.85 * x - 0.53 * z, 0.16 * x + 0.25 * z - 0.95 * y
        scale = min(0.9 * side / np.ptp(across), 0.9 * image.height / np.ptp(down))
        across = (across - (across.min() + across.max()) / 2) * scale + side * (number + 0.5)
        down = (down - (down.min() + down.max()) / 2) * scale + image.height / 2
        for spot in zip(across, down, strict=True):
            ImageDraw.Draw(image).circle(spot, 1, fill="cyan")
    image.save(path)
