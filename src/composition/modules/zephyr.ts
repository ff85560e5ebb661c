import { feature } from '../feature.js';

export const zephyr = feature(() => {});
