// Countries and languages to choose from, as the browser names them.

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const PAIRS = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
// These codes are for unions, test data and the unknown.
const NOT_COUNTRIES = ["EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"];

/** As [code, name], by name. A code that has been replaced by another is left out. */
function named(type, codes, chosen) {
  const names = new Intl.DisplayNames("en", { type, fallback: "none" });
  const isCurrent = (code) => {
    const tag = type === "region" ? `und-${code}` : code;
    return Intl.getCanonicalLocales(tag)[0] === tag;
  };
  return codes
    .filter((code) => code === chosen || (isCurrent(code) && names.of(code)))
    .map((code) => [code, names.of(code) ?? code])
    .sort(([, one], [, other]) => one.localeCompare(other));
}

export function countries(chosen) {
  const codes = PAIRS.map((pair) => pair.toUpperCase());
  return named(
    "region",
    codes.filter((code) => !NOT_COUNTRIES.includes(code)),
    chosen,
  );
}

export const languages = (chosen) => named("language", PAIRS, chosen);
