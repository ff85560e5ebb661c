import { feature } from '../feature.js';

export const trackers = feature(() => {});
