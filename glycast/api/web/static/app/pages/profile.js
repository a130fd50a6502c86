// A patient's settings, and taking or erasing their data.

import { api } from "../api.js";
import { DIABETES_TYPES, TARGET_GROUPS } from "../format/words.js";
import { hasTwoSteps, proofFields } from "../sections/security.js";
import { leave } from "../session.js";
import { dialogButton, formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input, select, unitSelect, zoneSelect } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { card, download, heading, notice, toast } from "../ui/parts.js";

export default async function profilePage({ patient, reopen }) {
  const needsCode = await hasTwoSteps();
  const { path, profile } = patient;
  async function save(changes) {
    await api.patch(path, changes);
    toast("Saved");
    await reopen();
  }
  const erase = () =>
    formDialog(
      `Erase ${patient.name} for good?`,
      {
        submit: "Erase everything",
        tone: "danger",
        action: (proof) => api.delete(path, proof),
        after: leave,
      },
      notice(
        "danger",
        "The account and all its readings, entries, models and shares are deleted. Alerts stop. This cannot be undone.",
      ),
      proofFields(needsCode),
    );

  return [
    heading("Profile and data"),
    h(
      "div.columns",
      card(
        "Profile",
        form(
          { submit: "Save", action: save },
          field("Name", input("name", { value: profile.name, maxlength: 200 })),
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
            "Targets",
            select(
              "targets",
              { "": "Usual for that type", ...TARGET_GROUPS },
              { value: profile.targets },
            ),
            "Agree a change with your care team.",
          ),
        ),
      ),
      h(
        "div.stack",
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
        card(
          "Erase",
          h("p", "Delete this account and all its data. Export it first."),
          dialogButton("Erase…", erase),
        ),
      ),
    ),
  ];
}
