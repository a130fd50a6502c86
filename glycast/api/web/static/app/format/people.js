// Telling namesakes apart.

import { calendar } from "./time.js";
import { joined } from "./words.js";

/** A child's account has an address that nobody can write to, which would only puzzle. */
const realEmail = ({ email }) => !email.endsWith("@dependant.invalid") && email;

/** The birth date and record number; without either, the email. */
export const identifiers = (profile) =>
  joined(
    profile.birth_date && `Born ${calendar.fullDate(profile.birth_date)}`,
    profile.record_number && `No.\u00a0${profile.record_number}`,
  ) || joined(profile.name && realEmail(profile));
