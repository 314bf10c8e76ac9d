import { render } from 'preact';
import { App } from './app.tsx';
import { applyTheme, savedTheme } from './state/theme.ts';
import { keepFocusNearby } from './ui/focus.ts';
import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/meetings.css';
import './styles/room.css';
import './styles/transcript.css';
import './styles/composer.css';
import './styles/replies.css';
import './styles/markdown.css';
import './styles/sheets.css';
import './styles/work.css';

applyTheme(savedTheme());
keepFocusNearby();
render(<App />, document.getElementById('app') as HTMLElement);
