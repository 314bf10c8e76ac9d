/** Inline, and named by its hash in the content security policy, so that the consent page loads nothing at all. */
export const OAUTH_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f6; --card: #fff; --well: #f6f7f6; --line: #e1e4e2; --text: #1a211f; --soft: #58625f;
  --accent: #0b6e64; --on-accent: #fff; --caution: #7d4b00; --bad: #b3261e;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #121415; --card: #212528; --well: #181b1d; --line: #3a4045; --text: #e7eaeb; --soft: #a0a9ae;
    --accent: #56d0bf; --on-accent: #06231f; --caution: #f3c266; --bad: #ff9d94;
  }
}
* { box-sizing: border-box; margin: 0; }
body {
  display: grid; place-items: center; min-height: 100dvh; padding: 1.25rem 1rem;
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 1rem/1.5 -apple-system, "Segoe UI", Roboto, "Liberation Sans", system-ui, sans-serif;
}
main { width: 100%; max-width: 29rem; }
.brand { display: flex; justify-content: center; align-items: center; gap: .55rem; margin-bottom: 1.1rem; font-size: 1.15rem; font-weight: 650; }
.brand svg { width: 1.9rem; }
.brand rect { fill: var(--accent); }
.brand path { fill: none; stroke: var(--on-accent); stroke-width: 2.4; stroke-linecap: round; }
.card { display: grid; gap: 1.1rem; padding: clamp(1.1rem, 5vw, 1.9rem); border: 1px solid var(--line); border-radius: 1rem; background: var(--card); }
/* Stacked accents in an app's name must not spill over what stands below it. */
h1 { overflow: hidden; font-size: 1.3rem; line-height: 1.35; font-weight: 650; }
a { color: var(--accent); }
dl { border: 1px solid var(--line); border-radius: .7rem; background: var(--well); font-size: .925rem; }
dl div { padding: .65rem .9rem; }
dl div + div { border-top: 1px solid var(--line); }
dt, dd span, dd code, .note { color: var(--soft); font-size: .85rem; }
dd { display: grid; }
dd code { max-height: 4.5em; overflow: auto; font: .78rem/1.5 ui-monospace, monospace; }
.caution { color: var(--caution); }
ul { display: grid; gap: .4rem; padding: 0; list-style: none; font-size: .925rem; }
li { display: grid; grid-template-columns: 1.5rem 1fr; }
li::before { content: "✓" / ""; color: var(--accent); }
li.not::before { content: "✕" / ""; color: var(--soft); }
form, fieldset { display: grid; gap: .4rem; min-width: 0; padding: 0; border: 0; }
[hidden] { display: none; }
label { font-size: .925rem; font-weight: 600; }
input, button { width: 100%; min-height: 2.75rem; padding: 0 .8rem; border: 1px solid var(--line); border-radius: .6rem; background: var(--card); color: inherit; font: inherit; }
input { border-color: var(--soft); }
button { font-weight: 600; cursor: pointer; }
button:hover { border-color: var(--soft); }
.primary { border-color: transparent; background: var(--accent); color: var(--on-accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.buttons { display: flex; gap: .6rem; margin-top: .6rem; }
.problem { color: var(--bad); font-size: .925rem; }
.last { padding-top: 1rem; border-top: 1px solid var(--line); }
`;
