// Reads what was typed into a field, or throws a problem that says what is wanted there.

import { Problem } from "../api/problems";

const LONGEST_NAME = 64;

export function numberIn(field: string, text: string, least: number, most: number): number {
  const number = Number(text.trim().replace(",", "."));
  const mayBeThousands = /[1-9][.,]\d{3}\s*$/.test(text);
  if (mayBeThousands) throw new Problem("Write thousands without a comma or a point.", field);
  if (text.trim() === "" || !(number >= least && number <= most)) {
    throw new Problem(`Enter a number from ${least} to ${most}.`, field);
  }
  return number;
}

export function wholeNumberIn(field: string, text: string, least: number, most: number): number {
  const number = Number(text);
  if (!/^\s*\d+\s*$/.test(text) || number < least || number > most) {
    throw new Problem(`Enter a whole number from ${least} to ${most}.`, field);
  }
  return number;
}

/** Reads the name of a bed, a ward or a login. `taken` names are refused in any letter case. */
export function nameIn(field: string, text: string, taken: string[] = []): string {
  const name = text.trim().replace(/\s+/g, " ");
  if (/^\.*$/.test(name)) throw new Problem("Enter a name.", field);
  if (name.includes("/")) throw new Problem("A name cannot have a slash in it.", field);
  if (name.length > LONGEST_NAME) {
    throw new Problem(`A name can have ${LONGEST_NAME} characters at most.`, field);
  }
  const same = taken.find((other) => other.toLowerCase() === name.toLowerCase());
  if (same) throw new Problem(`“${same}” is there already.`, field);
  return name;
}

export function chosenIn(field: string, text: string): string {
  if (!text) throw new Problem("Choose one.", field);
  return text;
}
