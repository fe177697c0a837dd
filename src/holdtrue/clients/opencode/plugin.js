// Holdtrue's hooks for OpenCode. `holdtrue setup` rewrites this file, and `holdtrue disconnect opencode` removes it.
import { spawn } from "node:child_process";

const { program, environment, seconds, tools } = SETTINGS;
const UNCHECKED = "Holdtrue could not check this call against its rules. Tell the user to run `holdtrue doctor`.";

// The hook's reply, or null if it failed. Once Holdtrue is uninstalled, there is nothing to say.
function call(stage, payload) {
  return new Promise((resolve) => {
    const child = spawn(program, ["opencode", stage], {
      env: { ...process.env, ...environment },
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    const timer = setTimeout(() => child.kill(), seconds[stage] * 1000);
    const finish = (reply) => {
      clearTimeout(timer);
      resolve(reply);
    };
    let printed = "";
    child.on("error", (error) => finish(error.code === "ENOENT" ? {} : null));
    child.on("close", (status) => {
      try {
        finish(status === 0 ? JSON.parse(printed || "{}") : null);
      } catch {
        finish(null);
      }
    });
    child.stdout.on("data", (chunk) => (printed += chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  });
}

const wrapped = (text) => `<hook_context>\n${text}\n</hook_context>`;

export const Holdtrue = async ({ client, directory }) => {
  const loadedAt = Date.now();
  const conversations = new Map();

  async function describe(id) {
    const info = (await client.session.get({ path: { id } }).catch(() => null))?.data;
    const who = info?.parentID ? { session_id: info.parentID, agent_id: id } : { session_id: id };
    // `source` says why the brief is due, and is null once it has been given.
    return { who: { ...who, cwd: directory }, source: info?.time.created < loadedAt ? "resume" : "startup" };
  }

  function conversation(id) {
    if (!conversations.has(id)) conversations.set(id, describe(id));
    return conversations.get(id);
  }

  // What to add for the model: the brief if it is due, and the answer to this stage.
  async function context(id, stage, details) {
    const state = await conversation(id);
    const { who, source } = state;
    state.source = null;
    const replies = source ? [await call("session-start", { ...who, source })] : [];
    if (stage !== "prompt" || !who.agent_id) replies.push(await call(stage, { ...who, ...details }));
    return replies.filter((reply) => reply?.context).map((reply) => wrapped(reply.context));
  }

  return {
    // OpenCode files a command's template as if the person had typed it.
    "command.execute.before": async (input, { parts }) => {
      const command = `/${input.command} ${input.arguments}`.trim();
      for (const part of parts) if (part.type === "text") part.metadata = { ...part.metadata, holdtrue: { command } };
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (!parts.length) return;
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const text = (await context(sessionID, "prompt", { prompt: prompt.join("\n\n") })).join("\n\n");
      const id = `${parts.at(-1).id}h`; // parts are kept in the order of their ids
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!tools.includes(tool)) return;
      const { who } = await conversation(sessionID);
      const reply = await call("pre-tool", { ...who, tool_name: tool, tool_input: args });
      if (!reply || reply.deny) throw new Error(reply?.deny ?? UNCHECKED);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!tools.includes(tool)) return;
      const tool_response = tool === "bash" ? { output: result.output, exit_code: result.metadata?.exit } : {};
      const added = await context(sessionID, "post-tool", { tool_name: tool, tool_input: args, tool_response });
      result.output = [result.output, ...added].join("\n\n");
    },

    event: async ({ event }) => {
      if (event.type === "session.compacted") (await conversation(event.properties.sessionID)).source = "compact";
    },

    dispose: async () => {
      const all = await Promise.all(conversations.values());
      await Promise.all(all.filter(({ who }) => !who.agent_id).map(({ who }) => call("session-end", who)));
    },
  };
};
