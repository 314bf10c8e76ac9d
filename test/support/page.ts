import type { Browser, BrowserContextOptions, Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from './browser.ts';
import { type Earshot, MANAGER_KEY } from './earshot.ts';
import { signedInState } from './session.ts';

export const PATIENCE = { timeout: 25_000 };

/** One Chromium for a test file. Returns the function that opens a page in a profile of its own. */
export function usePages(room: { earshot: Earshot }) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  /** The test fails if the page throws, opens an alert, breaks its security policy or calls another origin. */
  return async (
    path: string,
    { key = MANAGER_KEY, ...options }: BrowserContextOptions & { key?: string | null } = {},
  ) => {
    const { url } = room.earshot;
    const storageState = key ? await signedInState(url, key) : undefined;
    const permissions = ['clipboard-read', 'clipboard-write'];
    const context = await browser.newContext({ permissions, storageState, ...options });
    context.setDefaultTimeout(PATIENCE.timeout);
    const faults: string[] = [];
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(`alert: ${dialog.message()}`));
    page.on('console', (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    page.on('request', (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
    await page.goto(new URL(path, url).href);
    const composer = page.getByRole('textbox', { name: 'Message' });
    return Object.assign(page, {
      button: (name: string | RegExp) => page.getByRole('button', { name, exact: true }),
      /** Presses a button of the open dialog, and waits until that has closed it. */
      confirm: async (name: string) => {
        await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
        await page.getByRole('dialog').waitFor({ state: 'detached' });
      },
      /** Picks an item of the meeting's menu. */
      choose: async (item: string) => {
        await page.getByRole('button', { name: 'More actions' }).click();
        await page.locator('.menu').getByText(item).click();
      },
      say: async (...texts: string[]) => {
        for (const text of texts) {
          await composer.fill(text);
          await composer.press('Enter');
        }
      },
      copied: () => page.evaluate(() => navigator.clipboard.readText()),
      composer,
      transcript: page.getByRole('log'),
      texts: () => page.locator('.message-body').allTextContents(),
    });
  };
}

export const shows = (locator: Locator, text: string | RegExp) =>
  expect.poll(async () => (await locator.allInnerTexts()).join('\n'), PATIENCE).toMatch(text);

export const isGone = (locator: Locator) => expect.poll(() => locator.count(), PATIENCE).toBe(0);
