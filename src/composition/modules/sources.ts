import { feature } from '../feature.js';

export const sources = feature(() => {});
