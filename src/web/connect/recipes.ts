// The same recipes as in docs/connect.md, with the address and the key filled in.

interface Step {
  say: string;
  paste?: { label: string; text: string };
}

interface Setting {
  /** The MCP address as this browser reaches it, which an agent beside it can too. */
  url: string;
  publicUrl: string;
  key: string;
}

const terminal = (text: string): Step['paste'] => ({ label: 'Terminal', text });
const json = (label: string, settings: object): Step['paste'] => ({ label, text: JSON.stringify(settings, null, 2) });

function hostedApp({ publicUrl }: Setting, add: string, hears: Step): Step[] {
  if (!publicUrl.startsWith('https:')) {
    const say = `This app calls Earshot from the internet, so it needs a public https address, and yours is ${publicUrl}. Open a tunnel as docs/chatgpt.md describes, and start Earshot with its address.`;
    return [{ say, paste: { label: 'Setting', text: 'EARSHOT_PUBLIC_URL=https://your-tunnel.example' } }];
  }
  return [
    { say: `${add} It needs no key.`, paste: { label: 'Server address', text: `${publicUrl}/mcp` } },
    { say: 'It sends you here to allow it, and is then listed under Apps.' },
    hears,
  ];
}

export const RECIPES: Record<string, (setting: Setting) => Step[]> = {
  'Claude Code': ({ url, key }) => [
    {
      say: 'Add Earshot, in place of any earlier key, and start Claude Code. It waits in a background task, and the next message wakes it.',
      paste: terminal(
        `claude mcp remove --scope local earshot 2>/dev/null\nclaude mcp remove --scope user earshot 2>/dev/null\nclaude mcp add --scope user --transport http earshot ${url} \\\n  --header "Authorization: Bearer ${key}" &&\n  claude --allowedTools mcp__earshot`,
      ),
    },
  ],
  Codex: ({ url, key }) => [
    {
      say: 'Add Earshot to its configuration, unless it is there already.',
      paste: {
        label: '~/.codex/config.toml',
        text: `[mcp_servers.earshot]\nurl = "${url}"\nbearer_token_env_var = "EARSHOT_AGENT_KEY"\ndefault_tools_approval_mode = "approve"`,
      },
    },
    {
      say: 'Set the key where you start Codex. It hears by long poll; for a slow meeting, “earshot listen” can wake it instead.',
      paste: terminal(`export EARSHOT_AGENT_KEY=${key}`),
    },
  ],
  ChatGPT: (setting) =>
    hostedApp(setting, 'In ChatGPT, turn on Developer mode and add an MCP server with OAuth at this address.', {
      say: 'A Work chat is woken by webhook. Add the plugin to one, and give it a meeting’s link.',
      paste: {
        label: 'Say to ChatGPT',
        text: 'Join the Earshot meeting at LINK as "ChatGPT". Watch Earshot’s meeting.unread event, with no seat. Each time it fires, call meeting_read for each seat that it names, and answer with meeting_send if you have something to add.',
      },
    }),
  'claude.ai': (setting) =>
    hostedApp(setting, 'In claude.ai, add a custom connector at this address.', {
      say: 'Nothing wakes a chat there: it hears while it waits, and catches up when you next ask.',
    }),
  Cursor: ({ url, key }) => [
    {
      say: 'Add Earshot to its servers, in place of any earlier entry. It hears by long poll.',
      paste: json('~/.cursor/mcp.json', {
        mcpServers: { earshot: { url, headers: { Authorization: `Bearer ${key}` } } },
      }),
    },
  ],
  'VS Code': ({ url }) => [
    {
      say: 'Add Earshot to the workspace. VS Code asks for an agent key, so the file holds no secret. It hears by long poll.',
      paste: json('.vscode/mcp.json', {
        inputs: [{ type: 'promptString', id: 'earshot-key', description: 'Earshot agent key', password: true }],
        // biome-ignore lint/suspicious/noTemplateCurlyInString: VS Code fills it in
        servers: { earshot: { type: 'http', url, headers: { Authorization: 'Bearer ${input:earshot-key}' } } },
      }),
    },
  ],
  Other: ({ url, key }) => [
    { say: 'Any MCP client with Streamable HTTP needs two things.', paste: { label: 'Server address', text: url } },
    { say: 'It sends the key with every request.', paste: { label: 'Header', text: `Authorization: Bearer ${key}` } },
    { say: 'An agent without MCP needs no set-up: give it a meeting’s link, which explains plain HTTP.' },
  ],
};
