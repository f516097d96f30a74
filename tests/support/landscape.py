"""A picture with a photograph's gradients and grain, computed so that none has to be shipped."""

import numpy as np
from PIL import Image


def landscape(width=768, height=384):
    """A balloon over a mountain lake at dusk."""
    random = np.random.default_rng(5)
    y, x = np.mgrid[:height, :width] / height
    x -= width / height / 2

    def noise(across, down, octaves=5):
        layers = (random.random((down << n, across << n), np.float32) for n in range(octaves))
        grown = (Image.fromarray(each).resize((width, height), Image.Resampling.BICUBIC) for each in layers)
        return sum((np.asarray(each) - 0.5) * 0.55**n for n, each in enumerate(grown))

    def blend(under, over, share):
        return under + (np.asarray(over) - under) * np.clip(share, 0, 1)[..., None]

    stops = (0, 0.3, 0.5, 0.66), ((40, 70, 150), (110, 150, 210), (245, 185, 160), (255, 200, 90))
    scene = np.stack([np.interp(y, stops[0], channel) for channel in zip(*stops[1], strict=True)], axis=-1)
    scene = blend(scene, (255, 245, 205), 1.25 * np.exp(-np.hypot(x - 0.3, y - 0.43) * 7))
    scene = blend(scene, (250, 225, 220), 1.8 * noise(5, 9) - 0.2)
    for level, roughness, rock in ((0.5, 0.24, (115, 105, 150)), (0.6, 0.14, (70, 80, 105))):
        ridge, crags = level + roughness * noise(8, 1, 6)[0], noise(30, 14, 4)
        slope = blend(np.full_like(scene, rock), (240, 230, 240), (0.47 - y + 0.1 * crags) * 25)
        scene = blend(scene, slope * (1 + 0.3 * crags[..., None]), (y - ridge) * height)
    forest = np.array((45, 85, 45)) * (1 + 0.8 * noise(60, 40, 3)[..., None])
    scene = blend(scene, forest, (y - 0.66 - 0.06 * noise(6, 1, 7)[0]) * height)

    u, v = (x + 0.2) / 0.15, (y - 0.25) / 0.17
    girth = np.where(v < 0.45, np.sqrt(np.clip(1 - v**2, 1e-6, 1)), np.maximum(0.89 - 0.8 * (v - 0.45), 1e-3))
    turn = np.arcsin(np.clip(u / girth, -1, 1))
    silks = np.array(((205, 45, 40), (250, 205, 60), (240, 235, 225), (30, 130, 140)))
    silk = silks[(turn * 2.9 + 8).astype(int) % 4] * (0.78 + 0.28 * np.sin(turn + 0.7) - 0.1 * v)[..., None]
    scene = blend(scene, silk, (girth - abs(u)) * height / 6 * (abs(v - 0.15) < 1.15))
    scene = blend(scene, (85, 55, 30), 1.0 * ((abs(u) < 0.13) & (abs(v - 1.55) < 0.11)))

    mirrored = np.clip((0.72 - 1.9 * (y - 0.72) + 0.04 * noise(12, 70, 2)) * height, 0, height - 1)
    lake = scene[mirrored.astype(int), np.arange(width)] * (0.65, 0.75, 0.85)
    scene = blend(scene, lake, (y - 0.72) * height) + random.normal(0, 2, scene.shape)
    return Image.fromarray(scene.clip(0, 255).astype(np.uint8))
