import type { Earshot } from '../support/earshot.ts';
import { ANTHROPIC, OPENAI, ScriptedModel } from './model.ts';
import { Workstation } from './workstation.ts';

export const HEADLESS = ['-p', '--allowedTools', 'mcp__earshot'];
export const STREAMING = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];

/** Connected as docs/connect.md says. */
export async function connectClaudeCode(earshot: Earshot, env = {}) {
  const model = await ScriptedModel.start(ANTHROPIC);
  const { key } = await earshot.newAgent();
  const workstation = new Workstation({
    EARSHOT_URL: earshot.url,
    EARSHOT_AGENT_KEY: key,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'made-up',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    ...env,
  });
  const header = `Authorization: Bearer ${key}`;
  const server = ['--scope', 'user', '--transport', 'http', 'earshot', `${earshot.url}/mcp`, '--header', header];
  await workstation.run('claude', 'mcp', 'add', ...server);
  return { model, workstation };
}

/** Its last table is the one in docs/connect.md. */
export const codexConfig = (earshot: Earshot, modelUrl: string, defaultModel: boolean) => `
${defaultModel ? '' : 'model = "scripted"'}
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"

[mcp_servers.earshot]
url = "${earshot.url}/mcp"
bearer_token_env_var = "EARSHOT_AGENT_KEY"
default_tools_approval_mode = "approve"
`;

/** Connected as docs/connect.md says. */
export async function connectCodex(earshot: Earshot, { defaultModel = false } = {}) {
  const model = await ScriptedModel.start(OPENAI);
  const { key } = await earshot.newAgent();
  const workstation = new Workstation({ EARSHOT_AGENT_KEY: key, EARSHOT_URL: earshot.url });
  workstation.write('.codex/config.toml', codexConfig(earshot, model.url, defaultModel));
  await workstation.run('git', 'init');
  return { model, workstation };
}
