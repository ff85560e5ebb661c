import { crc32, deflateRawSync } from 'node:zlib';

const numbers = (size, ...values) =>
  Buffer.concat(
    values.map((value) => {
      const bytes = Buffer.alloc(size);
      bytes.writeUIntLE(value, 0, size);
      return bytes;
    }),
  );

/** A zip archive. It takes any name, and `lies` about each entry's `size` or `crc`, which no archiver would write. */
export function zipOf(files: Record<string, string | Uint8Array>, lies: { size?: number; crc?: number } = {}) {
  const [bodies, listing] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, plain] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(plain);
    const facts = [
      numbers(2, 20, 0x800, 8, 0, 0),
      numbers(4, lies.crc ?? crc32(plain), packed.length, lies.size ?? plain.length),
      numbers(2, name.length, 0),
    ];
    bodies.push(Buffer.concat([numbers(4, 0x04034b50), ...facts, name, packed]));
    listing.push(
      Buffer.concat([
        numbers(4, 0x02014b50),
        numbers(2, 20),
        ...facts,
        numbers(2, 0, 0, 0),
        numbers(4, 0, offset),
        name,
      ]),
    );
    offset += bodies.at(-1).length;
  }
  const directory = Buffer.concat(listing);
  const end = [
    numbers(4, 0x06054b50),
    numbers(2, 0, 0, listing.length, listing.length),
    numbers(4, directory.length, offset),
    numbers(2, 0),
  ];
  return Buffer.concat([...bodies, directory, ...end]);
}
