"""What the members have uploaded. It is made when the site starts, so that the project holds no binary file."""

from pathlib import Path
from random import Random

from PIL import Image, ImageDraw

WIDTH, HEIGHT = 480, 270


def draw_plants(path: Path) -> None:
    """A row of potted plants, which differs with the file's name."""
    rng = Random(path.name)
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#dcebf5")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, HEIGHT - 30, WIDTH, HEIGHT), "#8a6f4d")
    for middle in range(60, WIDTH, 90):
        top = rng.randint(30, 120)
        pen.line((middle, 190, middle, top), "#3f7d33", 4)
        for number, level in enumerate(range(top, 170, 28)):
            left = middle - 30 * (number % 2)
            pen.ellipse((left, level - 8, left + 30, level + 8), "#58a347")
        pen.polygon((middle - 30, 185, middle + 30, 185, middle + 21, 242, middle - 21, 242), "#c1633a")
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path)
