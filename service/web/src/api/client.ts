// Asks the server. Every failure is thrown as a `Problem`.

import createClient from "openapi-fetch";
import type { paths } from "./generated/schema";
import { NO_ANSWER, Problem, problemOf } from "./problems";

const TIMEOUT_MS = 15_000;
const SLOW_TIMEOUT_MS = 300_000;
const SLOW_PATHS = /timeline\.csv|\/v1\/stays\/\d+$|\/test$|\/v1\/report/;

const base = new URL(".", location.href).href.replace(/\/$/, "");
let onRefusedLogin = () => {};

/** Names what is to happen when the server no longer knows this browser. */
export function whenLoginIsRefused(handler: () => void): void {
  onRefusedLogin = handler;
}

async function send(request: Request): Promise<Response> {
  const isSlow = SLOW_PATHS.test(new URL(request.url).pathname);
  const signal = AbortSignal.timeout(isSlow ? SLOW_TIMEOUT_MS : TIMEOUT_MS);
  let response: Response;
  let body: Blob;
  try {
    response = await fetch(request, { signal });
    body = await response.blob();
  } catch {
    throw new Problem(NO_ANSWER);
  }
  if (response.ok) return new Response(response.status === 204 ? null : body, response);
  if (response.status === 401 && !request.headers.has("Authorization")) onRefusedLogin();
  const refusal = await new Response(body).json().catch(() => ({}));
  throw problemOf(response.status, refusal.detail);
}

export const api = createClient<paths>({ baseUrl: base, fetch: send });

/** Returns what a request has answered. */
export async function answer<T>(request: Promise<{ data?: T }>): Promise<T> {
  return (await request).data as T;
}

interface Page<T> {
  items: T[];
  next: string | null;
}

/** Returns the items of every page of a list. */
export async function everyItem<T>(
  pageAt: (cursor: number | null) => Promise<{ data?: Page<T> }>,
): Promise<T[]> {
  let page = await answer(pageAt(null));
  const items = page.items;
  while (page.next !== null) {
    page = await answer(pageAt(Number(page.next)));
    items.push(...page.items);
  }
  return items;
}

/** Returns the address of one of the server's WebSockets. */
export function socketUrl(path: string): string {
  return `${base.replace(/^http/, "ws")}${path}`;
}
