// A host made of the MCP Apps project's own AppBridge. `window.server` carries its requests to our server.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.asked = [];
window.mount = async (capabilities, hostContext, result) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  frame.style = "width: 100%; height: 150px; border: 0";
  const bridge = (window.bridge = new AppBridge(null, { name: "test", version: "1" }, capabilities, { hostContext }));
  if (capabilities.serverResources) bridge.onreadresource = (params) => server("read_resource", params.uri);
  if (capabilities.serverTools) bridge.oncalltool = (params) => server("call_tool", params.name, params.arguments);
  bridge.ondownloadfile = bridge.onopenlink = async (params) => (asked.push(params), {});
  bridge.onrequestdisplaymode = async ({ mode }) => (asked.push(mode), { mode });
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: {} });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.src = "/view";
};
