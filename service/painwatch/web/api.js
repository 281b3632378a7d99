// Talks to the server. The token stays in this browser until its owner logs out.

export const path = (strings, ...values) => String.raw(strings, ...values.map(encodeURIComponent));

/** How far this device's clock is behind the server's. */
let behind = 0;
export const serverNow = () => Date.now() + (Math.abs(behind) > 3000 ? behind : 0);

export async function request(url, { method = "GET", body, headers = {}, signal = AbortSignal.timeout(10_000) } = {}) {
  if (localStorage.token) headers.Authorization = `Bearer ${localStorage.token}`;
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`v1/${url}`, { method, headers, signal, body: body && JSON.stringify(body) });
  behind = Date.parse(response.headers.get("Date")) - Date.now() || 0;
  if (response.ok) return response;
  const { detail = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  const message = Array.isArray(detail) ? detail.map((each) => `${each.loc.at(-1)}: ${each.msg}`).join("; ") : detail;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (url, options) => (await request(url, options)).json();
export const send = (method, url, body) => request(url, { method, body });

export async function everyItem(url) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await get(url + (cursor && `&cursor=${cursor}`));
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

/** Server-sent events through fetch, since EventSource cannot send a token. Pings come too. */
export async function* events(lastId, signal) {
  const response = await request("events", { signal, headers: lastId ? { "Last-Event-ID": lastId } : {} });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = "", chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (text + chunk.value).split("\n\n");
    text = blocks.pop();
    for (const block of blocks) {
      yield Object.fromEntries(block.split("\n").map((line) => line.match(/^([^:]*):? ?(.*)$/s).slice(1)));
    }
  }
}
