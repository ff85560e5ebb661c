import { bugOperations, type TrackerKind } from './bugs/index.js';
import { cassetteOperations } from './cassettes/index.js';
import { chatOperations } from './chat/index.js';
import { checkoutOperations } from './checkout/index.js';
import { ciOperations } from './ci/index.js';
import { dataOperations } from './data/index.js';
import { intakeOperations } from './history/intake/index.js';
import { reportOperations } from './history/reports/index.js';
import { runOperations } from './history/runs/index.js';
import { verdictOperations } from './history/verdicts/index.js';
import type { Operation } from './operation.js';
import { setupOperations } from './setup/index.js';
import { storeOperations } from './store/index.js';
import { inspectingOperations } from './suites/inspecting/index.js';
import { provingOperations } from './suites/proving/index.js';
import { runningOperations } from './suites/running/index.js';
import { scaffoldingOperations } from './suites/scaffolding/index.js';
import { zephyrOperations } from './zephyr/index.js';

/** Every operation, in the order that help and the tool list show them. */
export function catalog(tracker: TrackerKind): readonly Operation[] {
  return [
    ...verdictOperations,
    ...runOperations,
    ...reportOperations,
    ...runningOperations,
    ...provingOperations,
    ...inspectingOperations,
    ...scaffoldingOperations,
    ...bugOperations(tracker),
    ...dataOperations,
    ...ciOperations,
    ...cassetteOperations,
    ...checkoutOperations,
    ...chatOperations,
    ...zephyrOperations,
    ...intakeOperations,
    ...storeOperations,
    ...setupOperations,
  ];
}
