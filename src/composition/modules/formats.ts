import { feature } from '../feature.js';

export const formats = feature(() => {});
