import { decodeHTMLStrict } from 'entities/decode';
import type { MarkedToken, Token, Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { mentionOfAny } from '../../base/mentions.ts';
import { Copyable } from '../ui/copy.tsx';
import { lex } from './lex.ts';
import { anyOf } from './patterns.ts';

// Tokens become elements and text nodes, so nothing that anyone writes is ever parsed as HTML.

const LONGEST_URL = 2048;
const MOST_MENTIONS = 50;
const LINK_PROTOCOLS = ['https:', 'http:', 'mailto:'];
/** Such as `__init__`. */
const NAME_IN_UNDERSCORES = /^__\w+__$/;

/** Splits text into the parts between mentions and the mentions themselves. */
type Mentions = RegExp | undefined;

function safeUrl(href: string): string | undefined {
  const url = href.length <= LONGEST_URL && URL.canParse(href) ? new URL(href) : undefined;
  return url && LINK_PROTOCOLS.includes(url.protocol) ? url.href : undefined;
}

function link({ href, raw, title }: Tokens.Link | Tokens.Image, label: ComponentChildren): ComponentChildren {
  const url = safeUrl(decodeHTMLStrict(href));
  if (!url) return raw;
  return (
    <a href={url} title={url} target="_blank" rel="noopener noreferrer nofollow">
      {label}
      {title && ` (${title})`}
    </a>
  );
}

function words(text: string, mentions: Mentions): ComponentChildren {
  if (!mentions) return text;
  const parts = text.split(mentions);
  if (parts.length > 2 * MOST_MENTIONS + 1) return text;
  return parts.map((part, index) => (index % 2 ? <span class="mention">{part}</span> : part));
}

function table({ header, rows }: Tokens.Table, mentions: Mentions): VNode {
  const row = (cells: Tokens.TableCell[], Cell: 'th' | 'td'): VNode => (
    <tr>
      {cells.map(({ tokens, align }) => (
        <Cell data-align={align}>{all(tokens, mentions)}</Cell>
      ))}
    </tr>
  );
  return (
    <div class="table">
      <table>
        <thead>{row(header, 'th')}</thead>
        <tbody>{rows.map((cells) => row(cells, 'td'))}</tbody>
      </table>
    </div>
  );
}

function one(token: MarkedToken, mentions: Mentions): ComponentChildren {
  switch (token.type) {
    case 'space':
      return null;
    case 'text':
      return token.tokens ? all(token.tokens, mentions) : words(decodeHTMLStrict(token.raw), mentions);
    case 'escape':
      // The backslash stays, since in a path or a pattern it is meant.
      return token.raw;
    case 'paragraph':
      return <p dir="auto">{all(token.tokens, mentions)}</p>;
    case 'heading':
      // Not a heading element: a message has no place in the page's own outline.
      return <p class="heading">{all(token.tokens, mentions)}</p>;
    case 'strong':
    case 'em':
      if (NAME_IN_UNDERSCORES.test(token.raw)) return token.raw;
      return <token.type>{all(token.tokens, mentions)}</token.type>;
    case 'del':
    case 'blockquote':
      return <token.type>{all(token.tokens, mentions)}</token.type>;
    case 'br':
      return [token.raw.trim(), <br key="break" />];
    case 'hr':
      return <hr />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <Copyable label={token.lang || 'code'} text={token.text} />;
    case 'list':
      return token.ordered ? <ol>{all(token.items, mentions)}</ol> : <ul>{all(token.items, mentions)}</ul>;
    case 'list_item':
      // Each item keeps the number that was written, which is the one that agents refer to.
      return (
        <li class={token.task ? 'task' : undefined} value={token.raw.match(/^\s*(\d+)/)?.[1]}>
          {all(token.tokens, mentions)}
        </li>
      );
    case 'checkbox':
      return <input type="checkbox" checked={token.checked} disabled aria-label={token.checked ? 'Done' : 'To do'} />;
    case 'table':
      return table(token, mentions);
    case 'link':
      return link(token, token.text.trim() && token.raw.startsWith('[') ? all(token.tokens, mentions) : token.raw);
    case 'image':
      return link(token, `Image: ${token.text || token.href}`);
    case 'html':
    case 'def':
      // Shown as typed, comments too: agents read these, so the manager has to see them.
      return 'block' in token && !token.block ? token.raw : <p class="typed">{token.raw.trimEnd()}</p>;
  }
}

function all(tokens: Token[], mentions: Mentions): ComponentChildren {
  return tokens.map((token) => one(token as MarkedToken, mentions));
}

function mentionsOf(names: string[]): Mentions {
  const choices = anyOf(names);
  return choices ? mentionOfAny(choices) : undefined;
}

/** A browser takes seconds to stack thousands of accents on one letter. No language has 30. */
export const withoutAccentPiles = (text: string): string => text.replace(/(\p{M}{30})\p{M}+/gu, '$1…');

/** `addressees` are the names whose mentions stand out. */
export function Markdown({ text, addressees }: { text: string; addressees?: string[] }): VNode {
  return useMemo(() => {
    const shown = withoutAccentPiles(text);
    const tokens = lex(shown);
    return (
      <div class="markdown">{tokens ? all(tokens, mentionsOf(addressees ?? [])) : <p class="typed">{shown}</p>}</div>
    );
  }, [text, addressees]);
}
