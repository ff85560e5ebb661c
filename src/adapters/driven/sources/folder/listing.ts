import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { dateReading, type DateOrder, type DateReading } from '../../../../domain/intake/dates.js';
import type { ReportFile, ReportReader } from '../../../../ports/report-reader.js';
import type { Workspace } from '../../../../ports/workspace.js';

/** Locations whose reports are grouped together. */
export interface Place {
  /** Absolute files, folders or globs. */
  readonly locations: readonly string[];
  readonly suite?: string;
  readonly runPer?: 'file' | 'folder';
  readonly dateOrder?: DateOrder;
}

export interface Listed {
  readonly file: ReportFile;
  /** As users know it, and as marks and parts name it. */
  readonly name: string;
  /** Relative to its place, with forward slashes and ISO dates. Only this much is searched for a build's name. */
  readonly path: string;
}

export interface Listing {
  readonly place: Place;
  readonly files: readonly Listed[];
  dates(): DateReading;
}

const MODULE_REPORTS = ['target/surefire-reports', 'target/failsafe-reports', 'build/test-results'];
export const USUAL_REPORTS = [
  ...[
    'reports',
    'test-results',
    'test-reports',
    'junit-reports',
    'TestResults',
    'test-output',
    'allure-results',
    'ctrf',
  ],
  ...['cypress/results', 'cypress/reports', 'junit.xml', 'report.xml', 'results.xml', 'test-results.xml'],
  ...MODULE_REPORTS,
];
const MODULE_FILES = ['pom.xml', 'settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'];

/** The usual report folders that exist, those of Maven and Gradle modules too. */
export function usualLocations(workspace: Workspace): string[] {
  const isModule = (folder: string): boolean => MODULE_FILES.some((name) => existsSync(join(folder, name)));
  const modulesIn = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && isModule(join(folder, entry.name)))
      .flatMap(({ name }) => [join(folder, name), ...modulesIn(join(folder, name))]);
  const modules = isModule(workspace.root) ? modulesIn(workspace.root) : [];
  return [
    ...USUAL_REPORTS.map((path) => join(workspace.root, path)),
    ...modules.flatMap((module) => MODULE_REPORTS.map((path) => join(module, path))),
  ].filter((path) => existsSync(path) && workspace.contains(path));
}

/** Most listings are only compared with the last one, which needs no names. A literal with getters is slow to build. */
class LazilyNamed implements Listed {
  #name?: string;
  #path?: string;

  constructor(
    readonly file: ReportFile,
    private readonly nameOf: (file: ReportFile) => string,
    private readonly pathOf: (file: ReportFile) => string,
  ) {}

  get name(): string {
    return (this.#name ??= this.nameOf(this.file));
  }

  get path(): string {
    return (this.#path ??= this.pathOf(this.file));
  }
}

/** A file that several places hold goes to the first. */
export async function list(places: readonly Place[], reader: ReportReader, workspace: Workspace): Promise<Listing[]> {
  const taken = new Set<string>();
  const listings: Listing[] = [];
  const nameOf = ({ path }: ReportFile): string => workspace.display(path).replaceAll(sep, '/');
  for (const place of places) {
    const root = commonFolder(place.locations);
    const files: Listed[] = [];
    const below = ({ path }: ReportFile): string => path.slice(root.length).replaceAll(sep, '/').replace(/^\//, '');
    let reading: DateReading | undefined;
    const dates = (): DateReading =>
      (reading ??= dateReading(
        files.map(({ file }) => ({ path: below(file), modifiedAt: file.modifiedAt })),
        place.dateOrder,
      ));
    const pathOf = (file: ReportFile): string => dates().rewrite(below(file));
    for (const location of place.locations) {
      for (const file of await reader.find(location)) {
        if (taken.has(file.path)) continue;
        taken.add(file.path);
        files.push(new LazilyNamed(file, nameOf, pathOf));
      }
    }
    listings.push({ place, files, dates });
  }
  return listings;
}

export function sameFiles(a: readonly Listing[], b: readonly Listing[]): boolean {
  const same = (x: ReportFile, y: ReportFile): boolean =>
    x.path === y.path && x.size === y.size && x.modifiedAt === y.modifiedAt && x.changedAt === y.changedAt;
  return (
    a.length === b.length &&
    a.every(
      ({ files }, i) =>
        files.length === b[i]!.files.length && files.every(({ file }, k) => same(file, b[i]!.files[k]!.file)),
    )
  );
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function commonFolder(locations: readonly string[]): string {
  let folder = locations[0] ?? sep;
  const holds = (location: string): boolean => location === folder || location.startsWith(folder + sep);
  while (folder !== dirname(folder) && !(locations.every(holds) && isFolder(folder))) folder = dirname(folder);
  return folder;
}
