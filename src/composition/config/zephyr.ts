export const zephyrSettings = {};
