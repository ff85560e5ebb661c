/** .NET loggers differ in whether a test's name repeats its class. */
export function withoutClass(name: string, classname: string): string {
  return classname && name.startsWith(`${classname}.`) ? name.slice(classname.length + 1) : name;
}

/** "Shop.Cart" from "Shop.Cart.Adds(1.5)". */
export function classOf(fullName: string): string {
  const method = fullName.split('(', 1)[0]!;
  return method.slice(0, Math.max(0, method.lastIndexOf('.')));
}
