export interface Step {
  say: string;
  paste?: { label: string; text: string };
}

export interface Setting {
  /** Where this browser reaches Earshot, which an agent beside it can too. */
  url: string;
  publicUrl: string;
  key: string;
}

function hostedApp({ publicUrl }: Setting, where: string): Step[] {
  if (!publicUrl.startsWith('https:')) {
    const say = `This app calls Earshot from the internet, and ${publicUrl} is no https address. Put a tunnel or a TLS proxy in front, as docs/chatgpt.md describes, and start Earshot with its address.`;
    return [{ say, paste: { label: 'Terminal', text: 'EARSHOT_PUBLIC_URL=https://your-address earshot' } }];
  }
  return [
    { say: `${where} It needs no key.`, paste: { label: 'Server address', text: `${publicUrl}/mcp` } },
    { say: 'It sends you here to allow it, and is then listed under Apps.' },
  ];
}

export const RECIPES: Record<string, (setting: Setting) => Step[]> = {
  'Claude Code': ({ url, key }) => [
    {
      say: 'Add Earshot, then start Claude Code. It waits as an MCP Task, and spends no turns on silence.',
      paste: {
        label: 'Terminal',
        text: `claude mcp add --transport http earshot ${url}/mcp --header "Authorization: Bearer ${key}"`,
      },
    },
  ],
  Codex: ({ url, key }) => [
    {
      say: 'Add Earshot to Codex’s configuration. It waits by long poll.',
      paste: {
        label: '~/.codex/config.toml',
        text: `[mcp_servers.earshot]\nurl = "${url}/mcp"\nhttp_headers = { Authorization = "Bearer ${key}" }\ndefault_tools_approval_mode = "approve"`,
      },
    },
  ],
  ChatGPT: (setting) => hostedApp(setting, 'In ChatGPT, add an MCP server with OAuth at this address.'),
  'claude.ai': (setting) => hostedApp(setting, 'In claude.ai, add a custom connector at this address.'),
  Other: ({ url, key }) => [
    {
      say: 'Any MCP client with Streamable HTTP works. Most take settings of this shape.',
      paste: {
        label: 'JSON',
        text: JSON.stringify(
          { mcpServers: { earshot: { type: 'http', url: `${url}/mcp`, headers: { Authorization: `Bearer ${key}` } } } },
          null,
          2,
        ),
      },
    },
    { say: 'An agent without MCP needs no set-up: give it a meeting’s link, which explains plain HTTP.' },
  ],
};
