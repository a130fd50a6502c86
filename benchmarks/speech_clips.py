"""Seeded meal logs in synthetic voices, with noise, echo and lossy compression.

The held-out set shares no sentence and no voice with the tuning set.
"""

from dataclasses import dataclass

import numpy as np

from tests.nlp.speech.voices import RATE_HZ, encode, synthesise

TUNING_VOICES = ["en_US-ljspeech-medium", "en_US-john-medium"]
TUNING = """\
I ate one hundred and fifty grams of rice.
Two slices of toast and four units of insulin.
Fifteen units of Lantus.
Fifty grams of carbs and five units of Humalog.
An apple.
Six units.
I had a bowl of porridge with a banana twenty minutes ago.
Three tacos, and I took seven units of Novolog.
Two point five units for a small yogurt.
Thirteen grapes and thirty grams of cheddar.
Forty units of Tresiba at bedtime.
Fourteen grams of carbs, no insulin yet.
Chicken curry with two hundred grams of rice, one naan, and eleven units of NovoRapid.
I was low, so I ate four glucose tablets and drank some orange juice.
Eight units for two slices of pizza.
I took two units to correct, and then I ate eight crackers with peanut butter.
Lunch was a turkey sandwich, a bag of crisps and a diet coke. About sixty grams of carbs. I took \
six units.
Coffee with milk, no sugar.
Nineteen units of Levemir ninety minutes ago.
For dinner we had spaghetti with meatballs, a side salad and two pieces of garlic bread. I think \
it was eighty five grams of carbs. I took nine units before eating, and three more units \
afterwards.
Seventeen almonds and seventy grams of blueberries.
Twelve units of Fiasp with fish and chips.
My sugar was one hundred and eighty, so I took three units.
Sixteen units of glargine.
""".splitlines()

HELD_OUT_VOICES = [
    "en_US-bryce-medium",
    "en_US-kristin-medium",
    "en_US-norman-medium",
    "en_GB-cori-high",
]
HELD_OUT = """\
A bagel with cream cheese and five units of insulin.
I ate two hundred and fifty grams of pasta.
Eighteen units of Lantus last night.
Eighty grams of carbs and eight units of Humalog.
Two eggs.
Four units.
I had a cheese sandwich and a pear forty five minutes ago.
Three pancakes with maple syrup, and I took six units of Novolog.
One point five units for a cappuccino.
Thirty grams of cornflakes with two hundred milliliters of milk.
Fourteen units of Tresiba this morning.
Forty grams of carbs, and I have not taken any insulin.
Beef stew with three dumplings, some green beans, and seven units of NovoRapid.
I treated a low with five jelly babies.
Ten units for a burger and fries.
I took three units to correct, and later I ate two biscuits with my tea.
Breakfast was scrambled eggs, two sausages and baked beans. Around thirty five grams of carbs. I \
took four units.
A green salad with tuna.
Twenty two units of Levemir fifteen minutes ago.
We went out for lunch and I had tomato soup, a bread roll with butter, and then a slice of \
carrot cake. I guessed ninety grams of carbs. I took six units at the start, and four more units \
with the cake.
Sixteen cherries and sixty grams of granola.
Nine units of Fiasp with a chicken burrito.
My glucose was two hundred and ten, so I took two units.
Thirteen units of degludec.
A baked potato with tuna and sweetcorn.
Fifteen grams of carbs before my run.
Fifty grams of oats, and three point five units.
I ate eight pieces of sushi and a bowl of miso soup.
Twenty six units of Toujeo.
Two units for two cookies.
Four fish fingers, mashed potato and peas, with five units of insulin.
One hundred and twenty grams of strawberries.
I took six, no, eight units of Humalog.
A large latte and a blueberry muffin ten minutes ago.
Seventeen units of long acting insulin.
Seventy grams of carbs in a bowl of noodles.
Three units.
I skipped the rice and only had the salmon and broccoli.
Twelve chicken nuggets, a small milkshake, and eleven units of lispro.
Zero point five units for a clementine.
Supper was two slices of wholemeal bread with ham. That is thirty two grams of carbs. I took \
three units twenty five minutes ago.
A glass of apple juice.
Nineteen grams of carbs in a cereal bar.
Thirty units of Basaglar at night.
At the party I had three slices of pizza, a handful of peanuts and two bottles of beer. Later \
there was birthday cake with ice cream. I took seven units with the pizza, and nothing for the \
beer.
I drank three hundred and thirty milliliters of lemonade.
Lentil soup and four crackers, no insulin.
Seven units with lasagna and garlic bread.
""".splitlines()

SETS = {"tuning": (TUNING, TUNING_VOICES), "held-out": (HELD_OUT, HELD_OUT_VOICES)}
_CHATTER = "Would you pass the salt please, and tell me how the journey went on the train today."


@dataclass(frozen=True)
class Clip:
    text: str
    audio: bytes


def spoken_clips(name: str, first: int | None = None) -> list[Clip]:
    texts, voices = SETS[name]
    random = np.random.default_rng(len(texts))
    return [
        Clip(text, _recorded(synthesise(text, voices[index % len(voices)]), random))
        for index, text in enumerate(texts[:first])
    ]


def speechless_clips() -> list[bytes]:
    random = np.random.default_rng(0)
    seconds = np.arange(5 * RATE_HZ) / RATE_HZ
    tones = [np.sin(2 * np.pi * hz * seconds) for hz in (50, 220, 1000)]
    melody = np.sin(2 * np.pi * 220 * 2 ** (seconds // 0.4 % 5 / 6) * seconds)
    noises = [noise(len(seconds), random) for noise in (_hiss, _rumble, _clatter) * 2]
    sounds = [sound / np.abs(sound).max() for sound in [*tones, melody, *noises]]
    return [encode(0 * seconds)] + [
        encode(level * sound, "webm") for sound in sounds for level in (0.02, 0.6)
    ]


def _recorded(speech: np.ndarray, random: np.random.Generator) -> bytes:
    loudness = speech.std()
    speech = np.pad(speech, random.integers(RATE_HZ // 5, RATE_HZ * 3 // 2, size=2))
    if random.random() < 0.5:
        speech = speech + _echo(speech, random)
    noise = random.choice([_hiss, _rumble, _clatter, _babble])(len(speech), random)
    signal_to_noise_db = random.choice([20, 10, 5])
    mixed = speech + noise / noise.std() * loudness / 10 ** (signal_to_noise_db / 20)
    peak = random.choice([0.1, 0.8])
    return encode(peak * mixed / np.abs(mixed).max(), random.choice(["m4a", "webm", "mp3"]))


def _echo(speech: np.ndarray, random: np.random.Generator) -> np.ndarray:
    room = random.normal(size=RATE_HZ // 3) * np.logspace(0, -3, RATE_HZ // 3)
    spectrum = np.fft.rfft(speech) * np.fft.rfft(room / np.linalg.norm(room), len(speech))
    return 0.4 * np.fft.irfft(spectrum, len(speech))


def _hiss(length: int, random: np.random.Generator) -> np.ndarray:
    return random.normal(size=length)


def _rumble(length: int, random: np.random.Generator) -> np.ndarray:
    spectrum = np.fft.rfft(_hiss(length, random))
    return np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)) + 100), length)


def _clatter(length: int, random: np.random.Generator) -> np.ndarray:
    sound = 0.05 * _rumble(length, random)
    for start in random.integers(length, size=3 * length // RATE_HZ):
        seconds = np.arange(length - start) / RATE_HZ
        sound[start:] += np.sin(2 * np.pi * random.uniform(1e3, 5e3) * seconds) / 1e9**seconds
    return sound


def _babble(length: int, random: np.random.Generator) -> np.ndarray:
    talkers = [synthesise(_CHATTER, voice)[::-1] for voice in TUNING_VOICES * 3]
    return sum(np.resize(np.roll(talk, random.integers(len(talk))), length) for talk in talkers)
