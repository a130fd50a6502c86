"""Logging a photo in the browser."""

from playwright.sync_api import expect

from tests.api.web.visitors import press, submit
from tests.support import packet_photos


def test_a_label_s_photo_becomes_a_meal_and_the_photo_can_be_deleted(visit, wearer):
    page = visit(wearer, wearer.page("log"))
    photo = packet_photos.saved(packet_photos.label(), "PNG")
    page.get_by_label("Photo", exact=True).set_input_files(
        {"name": "label.png", "mimeType": "image/png", "buffer": photo}
    )
    page.get_by_label("What, and how much?").fill("two servings")
    submit(page, "Make a draft")

    picture = page.get_by_alt_text("The photo of this log")
    expect(page.get_by_role("button", name="Confirm")).to_be_visible(timeout=120_000)
    expect(picture).to_have_js_property("naturalWidth", 1100)
    press(page, "Delete the photo")
    submit(page, "Delete")
    expect(picture).to_have_count(0)
    press(page, "Confirm")

    expect(page.get_by_text("Saved: 55 g carbs.")).to_be_visible()
