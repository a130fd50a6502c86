// A patient's settings, and taking or erasing their data.

import { api } from "../api.js";
import { now } from "../clock.js";
import { countries, languages } from "../format/places.js";
import { DIABETES_TYPES } from "../format/words.js";
import { erasureCard } from "../sections/erasure.js";
import { targetsCard } from "../sections/targets.js";
import { changesForm } from "../ui/changes-form.js";
import { h } from "../ui/dom.js";
import { field, fieldRow, input, select, unitSelect, zoneSelect } from "../ui/fields.js";
import { card, download, heading, toast } from "../ui/parts.js";

export default async function profilePage({ patient, reopen }) {
  const { path, zone } = patient;
  // Another device may have changed it since this patient was opened.
  const profile = await api.get(path);
  async function save(changes) {
    await api.patch(path, changes);
    toast("Saved");
    await reopen();
  }

  return [
    heading("Profile and data"),
    h(
      "div.columns",
      card(
        "Profile",
        changesForm(
          { submit: "Save", action: save },
          field("Name", input("name", { value: profile.name, maxlength: 200 })),
          fieldRow(
            field(
              "Date of birth",
              input("birth_date", {
                type: "date",
                value: profile.birth_date,
                min: "1900-01-01",
                max: zone.isoDate(now()),
              }),
            ),
            field(
              "Record number",
              input("record_number", { value: profile.record_number, maxlength: 200 }),
            ),
          ),
          h("p.fine", "With these two, your clinic can tell people of the same name apart."),
          field(
            "Glucose unit",
            unitSelect(profile.unit),
            !patient.isOwn &&
              "For their notifications. These pages use the unit of your own account.",
          ),
          field(
            "Time zone",
            zoneSelect(profile.timezone),
            "Days, reports and alert hours follow it.",
          ),
          field(
            "Diabetes",
            select(
              "diabetes_type",
              { "": "Not said", ...DIABETES_TYPES },
              { value: profile.diabetes_type },
            ),
          ),
          field(
            "Country",
            select("country", [["", "Not said"], ...countries(profile.country)], {
              value: profile.country,
            }),
            "Foods, portions and labels are taken to be this country's.",
          ),
          field(
            "Language",
            select("language", languages(profile.language), { value: profile.language }),
            "The one that meals are typed or spoken in. These pages stay in English.",
          ),
        ),
      ),
      h(
        "div.stack",
        targetsCard(patient, reopen),
        card(
          "Export",
          h(
            "p",
            "The archive holds everything that Glycast knows. The CSV files open in a spreadsheet.",
          ),
          h(
            "div.tools",
            download("Everything (zip)", `${path}/export`),
            download("Readings (CSV)", `${path}/readings.csv?unit=${patient.glucose.unit}`),
            download("Timeline (CSV)", `${path}/timeline.csv?unit=${patient.glucose.unit}`),
          ),
        ),
        erasureCard(patient),
      ),
    ),
  ];
}
