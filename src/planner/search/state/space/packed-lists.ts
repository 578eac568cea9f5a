/** Lists of integers in one array: list `i` is `items[starts[i]]` up to `items[starts[i + 1]]`. */
export interface PackedLists {
  starts: Int32Array;
  items: Int32Array;
}

export function pack(lists: readonly (readonly number[])[]): PackedLists {
  const starts = new Int32Array(lists.length + 1);
  lists.forEach((list, index) => {
    starts[index + 1] = (starts[index] as number) + list.length;
  });
  const items = new Int32Array(starts[lists.length] as number);
  let at = 0;
  for (const list of lists) for (const item of list) items[at++] = item;
  return { starts, items };
}

/** For each value below `count`, the lists that hold it. */
export function invert(lists: PackedLists, count: number): PackedLists {
  const starts = new Int32Array(count + 1);
  for (const item of lists.items) (starts[item + 1] as number)++;
  for (let value = 0; value < count; value++) (starts[value + 1] as number) += starts[value] as number;
  const next = starts.slice();
  const items = new Int32Array(lists.items.length);
  for (let list = 0; list < lists.starts.length - 1; list++) {
    for (let at = lists.starts[list] as number; at < (lists.starts[list + 1] as number); at++) {
      items[(next[lists.items[at] as number] as number)++] = list;
    }
  }
  return { starts, items };
}

/** The same array if it has room for `length` entries, or else a longer copy. */
export function withRoom<T extends Int32Array | Float64Array | Uint8Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  longer.set(array);
  return longer;
}
