// Who is logged in. All tabs share one login, which is a cookie that this code never sees.

import { computed, signal } from "@preact/signals";
import { answer, api, whenLoginIsRefused } from "../api/client";
import { hasStatus, Problem } from "../api/problems";
import type { Login } from "../api/types";
import { onEachBeat } from "../device/beat";
import { HOUR, MINUTE } from "../time";

const RETRY_MS = 2000;
const RENEW_WHILE_USED_MS = 10 * MINUTE;
const RENEW_UNATTENDED_MS = HOUR;
const TOKEN = /^[\x20-\x7e]+$/;

export type Access =
  | { state: "unknown"; isUnanswered: boolean }
  | { state: "in"; login: Login }
  | { state: "out"; why: "never" | "left" | "ended" | "bad link" };

export const access = signal<Access>({ state: "unknown", isUnanswered: false });
export const login = computed(() => (access.value.state === "in" ? access.value.login : null));
export const isAdmin = computed(() => login.value?.credential.role === "admin");
export const isNurse = computed(() => isAdmin.value || login.value?.credential.role === "nurse");

const otherTabs = new BroadcastChannel("login");
let renewedAt = 0;

function enter(entered: Login): void {
  // Drafts and a camera's bed are this person's alone.
  if (sessionStorage.getItem("owner") !== entered.credential.name) sessionStorage.clear();
  sessionStorage.setItem("owner", entered.credential.name);
  access.value = { state: "in", login: entered };
}

function leave(why: "left" | "ended"): void {
  const present = login.peek();
  if (!present) return;
  const hasOnlyExpired = Date.parse(present.expires_at ?? "") <= Date.now() + MINUTE;
  if (why === "left" || !hasOnlyExpired) sessionStorage.clear();
  access.value = { state: "out", why };
}

export async function logIn(token: string, unattended: boolean): Promise<void> {
  const refused = new Problem(
    "That token is not accepted. Check it, or ask an admin.",
    "token",
    401,
  );
  if (!TOKEN.test(token)) throw refused;
  const headers = { Authorization: `Bearer ${token}` };
  try {
    enter(await answer(api.POST("/v1/session", { headers, body: { unattended } })));
  } catch (failure) {
    throw hasStatus(failure, 401) ? refused : failure;
  }
  renewedAt = Date.now();
  otherTabs.postMessage("changed");
}

export async function logOut(): Promise<void> {
  await api.DELETE("/v1/session");
  leave("left");
  otherTabs.postMessage("left");
}

/** Makes the session last for its full time from now. */
export async function renew(): Promise<void> {
  renewedAt = Date.now();
  const renewed = await answer(api.POST("/v1/session"));
  if (login.peek()) enter(renewed);
  otherTabs.postMessage("changed");
}

/** Asks the server who is logged in, and says whether it has answered. */
export async function checkLogin(): Promise<boolean> {
  try {
    enter(await answer(api.GET("/v1/session")));
  } catch (failure) {
    if (!hasStatus(failure, 401)) return false;
    if (access.peek().state === "unknown") access.value = { state: "out", why: "never" };
  }
  return true;
}

/** Takes a token out of the address, or out of the storage where release 0.2 kept it. */
function takeToken(): { token: string; unattended: boolean } | null {
  const link = new URLSearchParams(location.hash.slice(1));
  const token = link.get("token") ?? localStorage.getItem("token");
  localStorage.removeItem("token");
  if (link.has("token")) location.replace("#/");
  return token ? { token, unattended: link.has("screen") } : null;
}

async function tryLink(token: string, unattended: boolean): Promise<boolean> {
  try {
    await logIn(token, unattended);
  } catch (failure) {
    if (!hasStatus(failure, 401)) return false;
    access.value = { state: "out", why: "bad link" };
  }
  return true;
}

async function begin(): Promise<void> {
  const link = takeToken();
  while (!(await (link ? tryLink(link.token, link.unattended) : checkLogin()))) {
    access.value = { state: "unknown", isUnanswered: true };
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function renewAfter(milliseconds: number): void {
  if (login.peek()?.expires_at && Math.abs(Date.now() - renewedAt) > milliseconds) {
    renew().catch(() => {});
  }
}

/** Finds out who is logged in, and keeps that true. */
export function startSession(): void {
  whenLoginIsRefused(() => leave("ended"));
  otherTabs.onmessage = ({ data }) => (data === "left" ? leave("left") : checkLogin());
  addEventListener("hashchange", () => location.hash.startsWith("#token=") && begin());
  for (const use of ["pointerdown", "keydown"]) {
    addEventListener(use, () => renewAfter(RENEW_WHILE_USED_MS));
  }
  onEachBeat(() => login.peek()?.unattended && renewAfter(RENEW_UNATTENDED_MS));
  void begin();
}
