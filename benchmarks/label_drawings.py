"""Nutrition labels of made-up foods, drawn in the usual layouts and then photographed badly."""

import io
import textwrap

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

_WORDS = {
    "en": "Typical values|per|serving|Energy|Fat|of which saturates|Carbohydrate|of which sugars"
    "|Fibre|Protein|Salt",
    "de": "Nährwerte|pro|Portion|Brennwert|Fett|davon gesättigte Fettsäuren|Kohlenhydrate"
    "|davon Zucker|Ballaststoffe|Eiweiß|Salz",
    "es": "Valores medios|por|ración|Valor energético|Grasas|de las cuales saturadas"
    "|Hidratos de carbono|de los cuales azúcares|Fibra alimentaria|Proteínas|Sal",
    "fr": "Valeurs moyennes|pour|portion|Énergie|Matières grasses|dont acides gras saturés|Glucides"
    "|dont sucres|Fibres alimentaires|Protéines|Sel",
    "ro": "Valori medii|per|porție|Valoare energetică|Grăsimi|din care acizi grași saturați|Glucide"
    "|din care zaharuri|Fibre|Proteine|Sare",
}
_LAYOUTS = ("one column", "two columns", "serving first", "running text", "American")
_INKS = [("black", "white"), ("black", "gold"), ("white", "darkred"), ("navy", "ivory")]
_FONTS = ("DejaVuSans.ttf", "DejaVuSansCondensed.ttf", "DejaVuSerif.ttf")


def drawn_label(seed):
    """A JPEG, and its row as labels.csv would have it."""
    random = np.random.default_rng(seed)
    layout, language = _LAYOUTS[seed % len(_LAYOUTS)], random.choice(list(_WORDS))
    carbs, fat, protein, fibre, _ = random.dirichlet([2, 0.8, 0.7, 0.2, 1.5]) * 100
    food = np.array(
        [fat, fat * 0.4, carbs, carbs * random.random(), fibre, protein, random.random()]
    )
    serving = int(random.choice([15, 25, 28, 30, 40, 45, 55, 125, 150]))
    row = {"style": layout, "serving_size": serving, "carbs_per_100": f"{carbs:.1f}"}
    if layout == "American":
        rows, printed = _american(food * serving / 100, serving)
        row |= {"carbs_per_100": "", "carbs_per_serving": str(printed)}
    else:
        rows = _european(food, serving, layout, language)
    return _photographed(_printed(rows, random), random), row


def _kcal(food):
    fat, _, carbs, _, fibre, protein, _ = food
    return 9 * fat + 4 * carbs + 2 * fibre + 4 * protein


def _european(food, serving, layout, language):
    title, per, portion, *names = _WORDS[language].split("|")

    def column(heading, amounts):
        energy = f"{_kcal(amounts) * 4.184:.0f} kJ / {_kcal(amounts):.0f} kcal"
        grams = (f"{each:.1f} g".replace(".", "." if language == "en" else ",") for each in amounts)
        return [heading, energy, *grams]

    hundred = column(f"{per} 100 g", food)
    served = column(f"{per} {portion} ({serving} g)", food * serving / 100)
    if layout == "running text":
        text = ", ".join(f"{name} {value}" for name, value in zip(names, hundred[1:], strict=True))
        return [[line] for line in textwrap.wrap(f"{title} {hundred[0]}: {text}.", 52)]
    columns = {"one column": [hundred], "two columns": [hundred, served]}.get(layout)
    return list(zip([title, *names], *(columns or [served, hundred]), strict=True))


def _american(food, serving):
    fat, saturated, carbs, sugars, fibre, protein, salt = food
    total = round(carbs + fibre)
    return [
        ("Nutrition Facts", ""),
        ("About 8 servings per container", ""),
        (f"Serving size 2/3 cup ({serving}g)", ""),
        ("Calories", f"{round(_kcal(food), -1):.0f}"),
        ("", "% Daily Value*"),
        (f"Total Fat {fat:.0f}g", f"{fat / 0.78:.0f}%"),
        (f"  Saturated Fat {saturated:.0f}g", f"{saturated / 0.2:.0f}%"),
        (f"Sodium {salt * 400:.0f}mg", f"{salt * 17:.0f}%"),
        (f"Total Carbohydrate {total}g", f"{total / 2.75:.0f}%"),
        (f"  Dietary Fiber {fibre:.0f}g", f"{fibre / 0.28:.0f}%"),
        (f"  Total Sugars {sugars:.0f}g", ""),
        (f"Protein {protein:.0f}g", ""),
    ], total


def _printed(rows, random):
    font, (ink, paper) = ImageFont.truetype(random.choice(_FONTS), 30), _INKS[random.integers(4)]
    widths = [max(map(font.getlength, column)) + 40 for column in zip(*rows, strict=True)]
    edges, pitch, is_ruled = (
        np.cumsum([120, *widths]),
        random.integers(36, 52),
        random.random() < 0.6,
    )
    image = Image.new("RGB", (int(edges[-1]) + 120, int(pitch * len(rows)) + 300), paper)
    draw = ImageDraw.Draw(image)
    for line, row in enumerate(rows):
        y = 150 + pitch * line
        for at, cell in enumerate(row):
            draw.text((edges[at + bool(at)], y), cell, ink, font, "ra" if at else "la")
        if is_ruled and len(row) > 1:
            draw.line((edges[0], y - 2, edges[-1], y - 2), ink, 2)
    return image


def _photographed(image, random):
    """Curved, seen askew, unevenly lit, small, soft and grainy, each by chance."""
    width, height = image.size
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    lean, turn, bow = random.uniform(-0.12, 0.12, 3)
    from_x = (x * (1 + lean * y) + turn * y * height / width + 1) * width / 2
    from_y = (y * (1 + lean * x) - turn * x * width / height + bow * x**2 + 1) * height / 2
    maps = (each.astype(np.float32) for each in (from_x, from_y))
    pixels = cv2.remap(np.asarray(image), *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    glare = np.exp(-((x - random.uniform(-1, 1)) ** 2) * 12) * random.uniform(0, 130)
    lit = pixels * (0.75 + 0.2 * y * random.uniform(-1, 1))[..., None] + glare[..., None]
    photo = Image.fromarray((lit + random.normal(0, 8, lit.shape)).clip(0, 255).astype(np.uint8))
    scale, file = random.uniform(0.25, 0.9), io.BytesIO()
    photo = photo.filter(ImageFilter.GaussianBlur(random.uniform(0, 3)))
    photo = photo.resize((round(width * scale), round(height * scale)))
    photo.rotate(random.choice([0, 0, 0, 0, 90, 270]), expand=True).save(file, "JPEG", quality=60)
    return file.getvalue()
