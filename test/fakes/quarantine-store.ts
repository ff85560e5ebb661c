export function fakeQuarantineStore(entries = []) {
  return {
    location: 'whyred.quarantine.json',
    read: async () => entries,
    update: async (revise) => void (entries = revise(entries)),
  };
}
