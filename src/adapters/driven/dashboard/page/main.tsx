/*! Holds Preact (MIT), parts of D3 (ISC) and Inter, copyright 2016 The Inter Project Authors (SIL Open Font License 1.1). */
import inter from '@fontsource-variable/inter/files/inter-latin-wght-normal.woff2';
import { render } from 'preact';
import { ROOT_ID } from '../payload.js';
import { App } from './app.js';
import { loadData } from './data.js';
import './styles/base.css';
import './styles/toolbar.css';
import './styles/overview.css';
import './styles/charts.css';
import './styles/lists.css';

document.fonts.add(new FontFace('Inter', inter, { weight: '100 900' }));
void loadData().then((data) => render(<App data={data} />, document.getElementById(ROOT_ID)!));
