// An admin's page: beds, credentials, destinations and the audit log.

import { get, path, request, send } from "./api.js";
import { button, choice, el, field, form, panel, table, toast } from "./dom.js";
import { joined, moment } from "./words.js";

const listed = (text) => (text.trim() ? text.split(",").map((each) => each.trim()).filter(Boolean) : null);
const ROLES = { nurse: "Nurse", dashboard: "Dashboard", camera: "Camera", admin: "Admin" };

export async function setupPage({ me, reload }) {
  const items = async (url) => (await get(url)).items;
  const remove = (word, name, url) => button(word, async () => {
    if (!confirm(`${word} ${name}?`)) return;
    await send("DELETE", url);
    await reload();
  });
  const showOnce = async (where, label, secret) => {
    await reload();
    if (secret) document.getElementById(where).replaceChildren(`${label}, shown only this once: `, el("code", {}, secret));
  };

  const addBed = async ({ name, ward }) => {
    await send("PUT", path`beds/${name.trim()}`, ward.trim() ? { ward: ward.trim() } : {});
    await reload();
  };
  const addToken = async ({ name, role, wards, bed }) => {
    const made = await get("tokens", { method: "POST", body: { name: name.trim(), role, wards: listed(wards), bed: bed.trim() || null } });
    await showOnce("new-token", `The token of ${made.name}`, made.token);
  };
  const addDestination = async ({ name, url, wards, beds, kind, step }) => {
    const body = { name: name.trim() || null, url: url.trim(), wards: listed(wards), beds: listed(beds), kinds: listed(kind), step: Number(step) };
    await showOnce("new-secret", "Its signing secret", (await get("destinations", { method: "POST", body })).secret);
  };
  const newUrl = ({ id }) => button("Change URL", async () => {
    const url = prompt("The new URL. What waits for this destination is sent there.")?.trim();
    if (!url) return;
    await send("PATCH", `destinations/${id}`, { url });
    await reload();
  });
  const test = ({ id }) => button("Send a test", async () => {
    const { error } = await (await request(`destinations/${id}/test`, { method: "POST", signal: null })).json();
    toast(error ? `Not delivered: ${error}` : "Delivered.");
  });

  return [
    panel(
      "Beds",
      table(["Bed", "Ward", "Alarms reach someone", ""], (await items("beds")).map((bed) => [
        el("a", { href: path`#/bed/${bed.bed}` }, bed.bed), bed.ward, bed.listening ? "Yes" : "No", remove("Delete", bed.bed, path`beds/${bed.bed}`),
      ])),
      form("Add bed", addBed, field("Bed name", "name", { required: true, maxLength: 64, pattern: "[^\\/]+" }), field("Ward", "ward", { value: me.wards?.[0] ?? "" })),
    ),
    !me.wards && panel(
      "Credentials",
      table(["Name", "Role", "Limited to", ""], (await items("tokens")).map((each) => [
        each.name, each.role, each.bed ?? each.wards?.join(", "), remove("Revoke", each.name, path`tokens/${each.name}`),
      ])),
      form("Add credential", addToken, field("Person or device", "name", { required: true, maxLength: 64 }), choice("Role", "role", ROLES), field("Only these wards", "wards"), field("A camera's bed", "bed")),
      el("p", { id: "new-token", role: "status" }),
    ),
    !me.wards && panel(
      "Destinations",
      table(["Name", "Address", "Gets", "State", "", "", ""], (await items("destinations")).map((each) => [
        each.name ?? each.channel,
        each.url,
        joined(each.kinds?.join(", ") ?? "all alarms", each.wards?.join(", "), each.beds?.join(", "), each.step > 0 && `from step ${each.step}`),
        joined(each.failing ? "FAILING" : "Not failing", each.waiting > 0 && `${each.waiting} waiting`),
        test(each),
        newUrl(each),
        remove("Delete", each.name ?? each.url, `destinations/${each.id}`),
      ])),
      form(
        "Add destination", addDestination,
        field("Destination name", "name"),
        field("URL: https://, mllp://, mailto://, ...", "url", { required: true, size: 32 }),
        field("For wards", "wards"),
        field("For beds", "beds"),
        choice("Kind", "kind", { "": "All", pain: "Pain", technical: "Technical" }),
        choice("When", "step", { 0: "At once", 1: "Escalation step 1", 2: "Step 2", 3: "Step 3" }),
      ),
      el("p", { id: "new-secret", role: "status" }),
    ),
    panel("Audit log, the latest 50", table(["Time", "Who", "Did", "Bed"], (await items("audit?limit=50")).map((entry) => [
      moment(entry.time), entry.who, entry.action.replaceAll("_", " "), entry.bed,
    ]))),
  ];
}
