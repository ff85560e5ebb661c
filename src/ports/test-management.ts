import { token } from './token.js';
import type { Work } from './work.js';

export const FOLDER_TYPES = ['TEST_CASE', 'TEST_PLAN', 'TEST_CYCLE'] as const;
export const STATUS_TYPES = [...FOLDER_TYPES, 'TEST_EXECUTION'] as const;
export type FolderType = (typeof FOLDER_TYPES)[number];
export type StatusType = (typeof STATUS_TYPES)[number];
export type CustomFields = Readonly<Record<string, unknown>>;

/** Without `maxResults`, everything from `startAt` on. */
export interface Range {
  readonly startAt?: number;
  readonly maxResults?: number;
}

export interface Page<T> {
  readonly values: readonly T[];
  readonly total?: number;
  readonly isLast: boolean;
}

export interface Project {
  readonly id: number;
  readonly key: string;
  readonly jiraProjectId: number;
  readonly enabled: boolean;
}

export interface Folder {
  readonly id: number;
  readonly name: string;
  readonly parentId?: number;
  readonly folderType: FolderType;
}

/** A status, priority or environment. */
export interface Choice {
  readonly id: number;
  readonly name: string;
  readonly projectId: number;
  readonly default: boolean;
  readonly archived: boolean;
}

/** Objectives, preconditions, steps, plain scripts, descriptions and comments are HTML. */
export interface CaseFields {
  readonly name?: string;
  readonly objective?: string;
  readonly precondition?: string;
  readonly priority?: Pick<Choice, 'id' | 'name'>;
  readonly status?: Pick<Choice, 'id' | 'name'>;
  readonly folderId?: number;
  readonly componentId?: number;
  readonly labels?: readonly string[];
  readonly estimatedMs?: number;
  readonly customFields?: CustomFields;
}

export interface ManagedCase extends Omit<CaseFields, 'priority' | 'status'> {
  readonly id: number;
  readonly key: string;
  readonly name: string;
  readonly priorityId: number;
  readonly statusId: number;
  readonly ownerId?: string;
  readonly createdOn?: string;
}

export interface Step {
  readonly description?: string;
  readonly expectedResult?: string;
  readonly data?: string;
  readonly customFields?: CustomFields;
  /** The step runs this other case. Read only. */
  readonly calls?: { readonly testCaseKey?: string; readonly parameters?: readonly unknown[] };
}

export interface Script {
  readonly type: 'plain' | 'bdd';
  readonly text: string;
}

export interface CycleFields {
  readonly name: string;
  /** Lets `findCycle` find it again. */
  readonly marker: string;
  readonly description: string;
  readonly statusName?: string;
  readonly folderId?: number;
  readonly customFields?: CustomFields;
}

export interface Cycle {
  readonly key: string;
  readonly name: string;
  readonly urls: readonly string[];
}

export interface ExecutionFields {
  readonly statusName: string;
  readonly comment: string;
  readonly executionTime: number;
  readonly actualEndDate: string;
  readonly environmentName?: string;
}

export interface CaseExecution {
  readonly id: number;
  readonly testCaseId?: number;
  readonly testCaseKey?: string;
  readonly statusId: number;
  readonly comment?: string;
  readonly issueIds: readonly number[];
}

/** A write happens at most once: after a lost reply its result is looked for, and it is not sent again. */
export interface TestLibrary {
  projects(range?: Range): Promise<Page<Project>>;
  project(idOrKey: string): Promise<Project>;
  statuses(query: { projectKey?: string; statusType?: StatusType }, range?: Range): Promise<Page<Choice>>;
  priorities(projectKey?: string, range?: Range): Promise<Page<Choice>>;
  environments(projectKey?: string): Promise<Page<Choice>>;
  /** The Jira components that the project's cases may name. */
  components(projectKey: string): Promise<readonly Pick<Choice, 'id' | 'name'>[]>;

  folders(query: { projectKey?: string; folderType?: FolderType }, range?: Range): Promise<Page<Folder>>;
  folder(id: number): Promise<Folder>;
  /** Gives the folder of that name, type and parent, making it if there is none. */
  ensureFolder(projectKey: string, folder: Omit<Folder, 'id'>): Promise<{ folder: Folder; created: boolean }>;

  cases(query: { projectKey?: string; folderId?: number }, range?: Range): Promise<Page<ManagedCase>>;
  findCase(key: string): Promise<ManagedCase | undefined>;
  /** Returns the key. */
  createCase(projectKey: string, fields: CaseFields & { name: string }): Promise<string>;
  /** Keeps every field, and every custom field, that it is not given. */
  updateCase(key: string, fields: CaseFields): Promise<void>;

  /** Empty when the case has a script or only the blank step that it was made with. */
  steps(key: string, range?: Range): Promise<Page<Step>>;
  /** In order, however many. Deletes the case's script. Returns how many steps the case then has. */
  appendSteps(key: string, steps: readonly Step[]): Promise<number>;
  script(key: string): Promise<Script | undefined>;
  /** Deletes the case's steps. */
  writeScript(key: string, script: Script): Promise<void>;

  findCycle(projectKey: string, marker: string): Promise<Cycle | undefined>;
  createCycle(projectKey: string, fields: CycleFields): Promise<Cycle>;
  linkCycle(cycleKey: string, url: string, description: string): Promise<void>;
  executions(cycleKey: string): Promise<readonly CaseExecution[]>;
  /** For a case that has none in the cycle. */
  createExecution(
    cycleKey: string,
    caseKey: string,
    fields: ExecutionFields & { customFields?: CustomFields },
  ): Promise<void>;
  updateExecution(id: number, fields: ExecutionFields): Promise<void>;
  linkExecution(id: number, issueId: number): Promise<void>;
}

export interface TestManagement {
  /** Does no I/O. The library's requests obey the work's signal and report waits to it. */
  open(work: Work): TestLibrary;
}

export const TEST_MANAGEMENT = token<TestManagement>('TestManagement');

/** The project of a case or cycle key: "QA" for "QA-T12". */
export function projectOf(key: string): string {
  return key.slice(0, key.lastIndexOf('-'));
}
