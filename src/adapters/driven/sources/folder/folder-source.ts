import { existsSync } from 'node:fs';
import { WhyredError } from '../../../../domain/errors.js';
import { someOf } from '../../../../domain/text.js';
import type { Git } from '../../../../ports/git.js';
import type { ReportReader } from '../../../../ports/report-reader.js';
import type { CiJob, FolderSource, Receiver } from '../../../../ports/report-source.js';
import type { Work } from '../../../../ports/work.js';
import type { Workspace } from '../../../../ports/workspace.js';
import { covered, hasLapsed, isAbandoned, openClaims, settle, stake } from './claims.js';
import { currentCode } from './current-code.js';
import { importBuild } from './import-build.js';
import { isUnchanged, openLedger, type Ledger } from './ledger.js';
import { list, sameFiles, type Listed, type Listing, type Place } from './listing.js';
import { scan, type Pass } from './scan.js';

export interface FolderOptions {
  readonly reader: ReportReader;
  readonly git: Git;
  readonly workspace: Workspace;
  /** Asked at every pass, since the usual folders come and go. */
  places(note?: Work['note']): readonly Place[];
  readonly defaultSuite: string;
  readonly runPer?: Place['runPer'];
  readonly dateOrder?: Place['dateOrder'];
  readonly job?: CiJob;
  /** Tells this checkout's files from those of others that share the store. */
  readonly checkout: string;
}

export function createFolderSource(options: FolderOptions): FolderSource {
  const { reader, workspace, checkout } = options;
  /** The files when the last pass left nothing to do, and the store then: a deleted store has lost its marks. */
  let settled: { readonly listings: readonly Listing[]; readonly revision: string } | undefined;

  function changedIn(listings: readonly Listing[], ledger: Ledger): { listed: Listed; place: Place }[] {
    return listings.flatMap(({ place, files }) =>
      files.filter(({ file, name }) => !isUnchanged(file, ledger.marks.get(name))).map((listed) => ({ listed, place })),
    );
  }

  function passOver(listings: readonly Listing[], ledger: Ledger, receiver: Receiver, work: Work): Pass {
    const outputs = (): string[] =>
      listings.flatMap(({ place, files }) => [
        ...place.locations.filter((location) => location !== workspace.root),
        // A glob, or the workspace itself, does not say which folders hold nothing but reports.
        ...(place.locations.every((location) => location !== workspace.root && existsSync(location)) ? [] : files).map(
          ({ file }) => file.path,
        ),
      ]);
    return {
      ...options,
      ledger,
      receiver,
      work,
      currentCode: currentCode(options.git, workspace.root, options.job, outputs),
    };
  }

  /** The changed files that belong to a suite which whyred runs, or ran until it was killed. */
  async function claimed(listings: readonly Listing[], receiver: Receiver): Promise<Set<Listed>> {
    const claims = await openClaims(receiver, checkout);
    const files = new Set<Listed>();
    if (claims.length === 0) return files;
    const ledger = await openLedger(receiver, checkout);
    for (const claim of claims) {
      const own = await covered(claim, changedIn(listings, ledger), reader);
      for (const listed of own) files.add(listed);
      if (isAbandoned(claim) && (own.length > 0 || hasLapsed(claim))) await settle(claim, own, ledger, receiver);
    }
    return files;
  }

  return {
    name: 'report folders',

    async collect(receiver, work) {
      const listings = await list(
        options.places((text) => work.note(text)),
        reader,
        workspace,
      );
      if (listings.every(({ files }) => files.length === 0)) return;
      if (settled && sameFiles(listings, settled.listings) && settled.revision === (await receiver.revision())) return;
      // Claims are read before marks: a claim that ends in between has left its marks.
      const withheld = await claimed(listings, receiver);
      const ledger = await openLedger(receiver, checkout);
      for (const listing of listings) {
        const changed = changedIn([listing], ledger).flatMap(({ listed }) => (withheld.has(listed) ? [] : listed));
        if (changed.length > 0) await scan(listing, changed, {}, passOver(listings, ledger, receiver, work));
      }
      settled = withheld.size === 0 ? { listings, revision: await receiver.revision() } : undefined;
    },

    async import({ locations, given }, receiver, work) {
      const named = locations.length > 0;
      const listings = named ? await listNamed(locations) : await list(options.places(), reader, workspace);
      const empty = [];
      for (const location of locations) if ((await reader.find(location)).length === 0) empty.push(location);
      if (empty.length > 0 || listings.every(({ files }) => files.length === 0)) {
        const where = named ? `at ${someOf(empty.map((path) => workspace.display(path)))}` : 'in the report folders';
        throw new WhyredError(
          'input',
          `There are no reports ${where}.`,
          'Name the file, folder or glob that holds them.',
        );
      }
      const withheld = await claimed(listings, receiver);
      const pass = passOver(listings, await openLedger(receiver, checkout), receiver, work);
      const namesBuild = options.job !== undefined || Object.values(given).some((value) => value !== undefined);
      for (const whole of listings) {
        const listing = { ...whole, files: whole.files.filter((listed) => !withheld.has(listed)) };
        const taken = new Set(
          (namesBuild ? await importBuild(listing, given, named, pass) : []).map(({ name }) => name),
        );
        const rest = changedIn([listing], pass.ledger).flatMap(({ listed }) => (taken.has(listed.name) ? [] : listed));
        if (rest.length > 0 && given.build === undefined) await scan(listing, rest, given, pass);
      }
      return listings.reduce((count, { files }) => count + files.length, 0);
    },

    async claim(locations, receiver) {
      const claim = await stake(locations, receiver, checkout);
      return async () => {
        const listings = await list([...options.places(), { locations }], reader, workspace);
        const ledger = await openLedger(receiver, checkout);
        const isWatched = ({ place, listed }: { listed: Listed; place: Place }): boolean =>
          place.locations !== locations || !listed.file.path.startsWith(workspace.stateDir);
        await settle(
          claim,
          await covered(claim, changedIn(listings, ledger).filter(isWatched), reader),
          ledger,
          receiver,
        );
      };
    },
  };

  /** Reports that are a configured suite's stay that suite's. */
  async function listNamed(locations: readonly string[]): Promise<Listing[]> {
    const [chosen] = await list([{ locations, dateOrder: options.dateOrder }], reader, workspace);
    const suites = await list(
      options.places().filter(({ suite }) => suite),
      reader,
      workspace,
    );
    const owners = new Map(
      suites.flatMap(({ place, files }) => files.map(({ file }) => [file.path, place.suite] as const)),
    );
    const ownerOf = ({ file }: Listed): string | undefined => owners.get(file.path);
    return [...new Set(chosen!.files.map(ownerOf))].map((suite) => ({
      ...chosen!,
      place: { locations, suite, runPer: options.runPer },
      files: chosen!.files.filter((listed) => ownerOf(listed) === suite),
    }));
  }
}
