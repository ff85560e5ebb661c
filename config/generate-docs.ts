import { writeFileSync } from 'node:fs';
import { generatedFiles } from './reference.js';

for (const [path, content] of Object.entries(generatedFiles()))
  writeFileSync(new URL(`../${path}`, import.meta.url), content);
