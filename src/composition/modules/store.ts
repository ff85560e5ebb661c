import { feature } from '../feature.js';

export const store = feature(() => {});
