import { feature } from '../feature.js';

export const chat = feature(() => {});
