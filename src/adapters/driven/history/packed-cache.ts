import type { PackedRun } from '../../../domain/history.js';

/** Packed runs by the stamp of their stored version, least recently used first. */
export class PackedCache {
  private readonly entries = new Map<string, { readonly packed: PackedRun; readonly bytes: number }>();
  private bytes = 0;

  constructor(private readonly budgetBytes: number) {}

  get(stamp: string): PackedRun | undefined {
    const entry = this.entries.get(stamp);
    if (!entry) return undefined;
    this.entries.delete(stamp);
    this.entries.set(stamp, entry);
    return entry.packed;
  }

  add(stamp: string, packed: PackedRun): PackedRun {
    const bytes = packed.failures.reduce(
      (sum, { error }) => sum + 200 + error.message.length + (error.stack?.length ?? 0),
      1_000 + packed.tests.buffer.byteLength,
    );
    this.entries.set(stamp, { packed, bytes });
    this.bytes += bytes;
    return packed;
  }

  /** Spares the `inUse` latest entries, so that a window above the budget is not read anew for each question. */
  trim(inUse: number): void {
    for (const [stamp, { bytes }] of this.entries) {
      if (this.bytes <= this.budgetBytes || this.entries.size <= inUse) return;
      this.entries.delete(stamp);
      this.bytes -= bytes;
    }
  }
}
