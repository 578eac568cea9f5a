/**
 * Returns a function that gives an object the field `name`, which is worked out only if it is read. It spreads like any other.
 * A getter written in an object literal would do the same, but V8 makes each in the old generation, where it keeps all
 * that it can reach alive until a full collection.
 */
export function lazyField<Name extends string, Value>(
  name: Name,
): <Target extends object>(target: Target, read: () => Value) => Target & Record<Name, Value> {
  const reader = Symbol(name);
  const field = {
    enumerable: true,
    configurable: true,
    get(this: { [reader]: () => Value }): Value {
      return this[reader]();
    },
  };
  return (target, read) =>
    Object.defineProperty(Object.defineProperty(target, reader, { value: read }), name, field) as never;
}
