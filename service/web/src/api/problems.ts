// Says in a nurse's words why something did not work.

export class Problem extends Error {
  constructor(
    message: string,
    /** The field of a form that it is about. */
    readonly field: string | null = null,
    readonly status: number | null = null,
  ) {
    super(message);
  }
}

export const NO_ANSWER = "The server does not answer. Check the network, and try again.";

const BY_STATUS: Record<number, string> = {
  401: "Your login has ended.",
  403: "Your login does not allow this.",
  404: "This is no longer there, or is in a ward that you do not see.",
  412: "That name is in use already.",
  413: "That is too much text.",
  429: "Too many screens are open with this login.",
  503: "The database is not available, so this cannot be done now. Try again in a while.",
};

const PATIENT_HAS_CHANGED = /^stay \d+ is no longer/;

/** Writes one of the server's own messages as a sentence. */
export function sentence(text: string): string {
  const plain = text.replaceAll("`", "");
  return `${plain.charAt(0).toUpperCase()}${plain.slice(1)}.`;
}

/** Returns the problem for a refusal's status and `detail`. */
export function problemOf(status: number, detail: unknown): Problem {
  if (status === 409 && typeof detail === "string") {
    const changed = "The patient in this bed has just changed, so nothing was done.";
    return new Problem(PATIENT_HAS_CHANGED.test(detail) ? changed : sentence(detail), null, status);
  }
  if (status === 422 && Array.isArray(detail)) {
    const [first] = detail as { loc: unknown[]; msg: string; type: string }[];
    if (first?.type === "range") return new Problem(sentence(first.msg), null, status);
    const field = String(first?.loc.at(-1));
    const isOurOwn = field === "url" && first?.type === "value_error";
    const text = isOurOwn ? sentence(first.msg) : "This cannot be used as it is. Please check it.";
    return new Problem(text, field, status);
  }
  const otherwise = status > 500 ? NO_ANSWER : "The server could not do this. Try again.";
  return new Problem(BY_STATUS[status] ?? otherwise, null, status);
}

/** Returns any failure as a problem that can be shown. */
export function asProblem(failure: unknown): Problem {
  if (failure instanceof Problem) return failure;
  reportError(failure);
  return new Problem("Something went wrong on this page. Reload it, and try again.");
}

/** Whether a failure is the server's refusal with this status. */
export const hasStatus = (failure: unknown, status: number) =>
  failure instanceof Problem && failure.status === status;
