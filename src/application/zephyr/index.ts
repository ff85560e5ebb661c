import type { Operation } from '../operation.js';
import { createTestCase, getTestCase, listTestCases, updateTestCase } from './cases.js';
import { createFolder, getFolder, listFolders } from './folders.js';
import { getProject, listProjects } from './projects.js';
import { publishRun } from './publish-run.js';
import { getReferenceData, listPriorities, listStatuses } from './reference.js';
import { createBddTestScript, createTestScript, getTestScript } from './scripts.js';
import { appendTestSteps, getAllTestSteps, getTestSteps } from './steps.js';

export const zephyrOperations: readonly Operation[] = [
  publishRun,
  listProjects,
  getProject,
  listFolders,
  getFolder,
  createFolder,
  listTestCases,
  getTestCase,
  createTestCase,
  updateTestCase,
  getTestSteps,
  getAllTestSteps,
  appendTestSteps,
  getTestScript,
  createTestScript,
  createBddTestScript,
  listStatuses,
  listPriorities,
  getReferenceData,
];
