
// The view's side of MCP Apps, revision 2026-01-26: JSON-RPC with the host, over postMessage.
const WORDS = {
  en: { fullscreen: "Expand", inline: "Shrink", open: "Open in browser", save: "Download the page", failed: "That did not work" },
  zh: { fullscreen: "展开", inline: "收起", open: "在浏览器中打开", save: "下载页面", failed: "操作未成功" },
};
const INLINE_HEIGHT = 720;
const [frame, bar, style] = ["frame", "bar", "page-style"].map((id) => document.getElementById(id));
const answers = new Map(), host = {};
let can = {}, shown = null, darkRules = [], lastId = 0;

const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const ask = (method, params) => new Promise((resolve, reject) => {
  answers.set(++lastId, ({ result, error }) => (error || result.isError ? reject(error) : resolve(result)));
  post({ id: lastId, method, params });
});
const download = (name, mimeType, text) => ask("ui/download-file", {
  contents: [{ type: "resource", resource: { uri: `file:///${encodeURIComponent(name)}`, mimeType, text } }],
});

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params } = data;
  if (!method) answers.get(id)?.(data);
  else if (method === "ui/notifications/tool-result") show(params);
  else if (method === "ui/notifications/host-context-changed") fit(params);
  else if (method === "ping" || method === "ui/resource-teardown") post({ id, result: {} });
  else if (id !== undefined) post({ id, error: { code: -32601, message: "Method not found" } });
});

function place(...nodes) {
  const page = Object.assign(document.createElement("div"), { id: "page" });
  page.append(...nodes);
  frame.firstElementChild.replaceWith(page);
  frame.hidden = false;
  return page;
}

async function show({ structuredContent, content, isError }) {
  const reply = isError ? {} : structuredContent ?? JSON.parse(content[0].text);
  if (!reply.report) return;
  const mine = (shown = { reply });
  // The text stays if the host cannot fetch the page.
  place(Object.assign(document.createElement("p"), { className: "text", textContent: reply.text ?? "" }));
  fit();
  const uri = `sourcebrief://reports/${encodeURIComponent(reply.report)}/html`;
  const read = await ask("resources/read", { uri }).catch(() => null);
  if (!read || shown !== mine) return;
  shown.html = read.contents[0].text;
  const parsed = new DOMParser().parseFromString(shown.html, "text/html");
  document.documentElement.lang = parsed.documentElement.lang;
  style.textContent = parsed.querySelector("style").textContent;
  darkRules = [...style.sheet.cssRules].filter((rule) => rule.media?.mediaText.includes("prefers-color-scheme"));
  const page = place(...parsed.querySelectorAll("body > main, body > aside"));
  enliven(page, can.downloadFile && ((name, text) => download(name, "text/csv", text)));
  fit();
}

frame.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="http"]');
  if (!link) return;
  event.preventDefault();
  ask("ui/open-link", { url: link.href });
});

function fit(changed) {
  Object.assign(host, changed);
  const whole = host.displayMode === "fullscreen", { height, maxHeight = INLINE_HEIGHT } = host.containerDimensions ?? {};
  frame.classList.toggle("whole", whole);
  frame.style.setProperty("--most", `${height ?? Math.min(maxHeight, INLINE_HEIGHT)}px`);
  if (host.theme) {
    document.documentElement.style.colorScheme = host.theme;
    for (const rule of darkRules) rule.media.mediaText = host.theme === "dark" ? "screen" : "not all";
  }
  if (!shown) return;
  const { reply, html } = shown, mode = whole ? "inline" : "fullscreen";
  const words = WORDS[(document.documentElement.lang || host.locale || "").slice(0, 2)] ?? WORDS.en;
  const actions = {
    // Only a server on another machine gives `urls`.
    open: can.serverTools && !reply.urls && (() => ask("tools/call", { name: "read_report", arguments: { report: reply.report, open: true } })),
    save: can.downloadFile && html && (() => download(`${reply.report}.html`, "text/html", html)),
    [mode]: host.availableDisplayModes?.includes(mode) && (async () => fit({ displayMode: (await ask("ui/request-display-mode", { mode })).mode })),
  };
  bar.replaceChildren(...Object.entries(actions).filter(([, act]) => act).map(([name, act]) => {
    const button = Object.assign(document.createElement("button"), { textContent: words[name] });
    button.onclick = () => act().catch(() => (button.textContent = `${words[name]} · ${words.failed}`));
    return button;
  }));
}

ask("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "Sourcebrief", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
}).then(({ hostCapabilities, hostContext }) => {
  can = hostCapabilities;
  fit(hostContext);
  post({ method: "ui/notifications/initialized" });
  const tell = () => post({ method: "ui/notifications/size-changed", params: { height: frame.offsetHeight } });
  new ResizeObserver(tell).observe(frame);
  tell();
});
