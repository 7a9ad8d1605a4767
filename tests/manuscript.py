"""Seeded pages in an invented joined-up hand, with known words."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

WORDS = ("abode", "fight", "glade", "hijack", "lemon", "backed", "mink", "jolted", "chief", "banking")
SIZE = 22  # of a small letter


@dataclass
class Manuscript:
    pixels: np.ndarray
    words: list  # (text, box)

    def boxes(self, text):
        return [box for word, box in self.words if word == text]

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(path), self.pixels)
        return path

    def outline(self, path, count=None):
        """Write the first words' outlines as SVG, with ids such as lemon-3."""
        shapes = (
            f'<polygon id="{text}-{row}" points="{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}"/>'
            for row, (text, (x0, y0, x1, y1)) in enumerate(self.words[:count])
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg">{"".join(shapes)}</svg>')
        return path


def letter(name):
    rng = np.random.default_rng(ord(name))
    points = np.column_stack([np.linspace(0.1, 1, 5) + rng.uniform(-0.3, 0.3, 5), [0, 1, 0, 1, 0]])
    points[:, 1] += rng.uniform(-0.15, 0.15, 5)
    points[rng.integers(1, 4), 1] = 2.0 if name in "bdfhklt" else -0.9 if name in "gj" else 0.5
    return points


def stroke(text, rng, slant=0.35):
    """A word as one line that starts near the origin, a little different each time."""
    points = np.concatenate([letter(name) + np.array([1.3 * place, 0]) for place, name in enumerate(text)])
    points = (points + rng.normal(0, 0.04, points.shape)) * rng.uniform(0.92, 1.08, 2)
    x, y = CubicSpline(np.arange(len(points)), points)(np.arange(0, len(points) - 1, 0.1)).T
    return SIZE * np.column_stack([x + slant * y, -y])


def draw(pixels, line, pen):
    cv2.polylines(pixels, [np.round(16 * line).astype(np.int32)], False, 40, pen, cv2.LINE_AA, 4)


def word(text, seed=99, zoom=1.0):
    line = zoom * stroke(text, np.random.default_rng(seed))
    line += 12 * zoom - line.min(axis=0)
    pixels = np.full((line.max(axis=0)[::-1] + 12 * zoom).astype(int), 235, np.uint8)
    draw(pixels, line, round(3 * zoom))
    return pixels


def page(seed, lines=5, skew=0.0, slant=0.35):
    """Each of WORDS once in every two and a half lines, on shaded, grainy paper with a border and rules."""
    rng = np.random.default_rng(seed)
    height, width = 260 + 85 * lines, 1150
    pixels = np.tile(np.linspace(170, 225, width), (height, 1)).astype(np.uint8)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), skew, 1)
    texts, words = np.concatenate([rng.permutation(WORDS) for _ in range(lines)]).tolist(), []
    for row in range(lines):
        x = 130.0
        for text in texts[4 * row : 4 * row + 4]:
            level = stroke(text, rng, slant) + np.array([x, 170 + 85 * row])
            x = level[:, 0].max() + rng.uniform(28, 40)
            line = cv2.transform(level[None], turn)[0]
            draw(pixels, line, 3)
            words.append((text, (*(line.min(axis=0) - 2).tolist(), *(line.max(axis=0) + 2).tolist())))
    for rule in ([[100, 70], [100, height - 70]], [[120, 95], [1050, 95]]):
        draw(pixels, cv2.transform(np.array([rule], float), turn)[0], 2)
    pixels[:, :35] = pixels[-15:] = 15
    return Manuscript((pixels + rng.normal(0, 4, pixels.shape)).clip(0, 255).astype(np.uint8), words)
