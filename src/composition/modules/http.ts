import { feature } from '../feature.js';

export const http = feature(() => {});
