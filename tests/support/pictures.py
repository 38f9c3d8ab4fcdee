"""Pictures to test with."""

import numpy as np


def flat(height, width, colour):
    return np.full((height, width, 3), colour, np.uint8)


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def painted(picture, region, colour):
    picture = picture.copy()
    picture[region.y : region.y + region.height, region.x : region.x + region.width] = colour
    return picture


def levels(values):
    return np.rint(np.clip(values, 0, 255)).astype(np.uint8)


def brightened(picture, region, by):
    return levels(picture + painted(np.zeros(picture.shape), region, by))
