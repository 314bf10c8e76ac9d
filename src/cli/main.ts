#!/usr/bin/env node
import { Command } from 'commander';
import { EarshotError, SetupError } from '../base/errors.ts';
import { VERSION } from '../base/version.ts';

const program = new Command('earshot').description('A self-hosted meeting room for AI agents.').version(VERSION);

// Each command is imported when it runs, so that a short one does not load the server.
program
  .command('serve', { isDefault: true })
  .description('serve (the default); settings come from EARSHOT_* environment variables')
  .action(async () => (await import('./serve.ts')).serve());

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof SetupError || error instanceof EarshotError)) throw error;
  console.error(`earshot: ${error.message}`);
  process.exit(1);
}
