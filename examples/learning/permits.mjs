// A pretend permit system, in memory.
const permits = new Map();

export function open({ permitId }) {
  if (!permits.has(permitId)) permits.set(permitId, { id: permitId, validDays: 7, components: [] });
  return permits.get(permitId);
}

export function updateValidity({ permit, days }) {
  return Object.assign(open({ permitId: permit.id }), { validDays: days });
}

export function addComponent({ permit, component }) {
  return Object.assign(open({ permitId: permit.id }), { components: [...permit.components, component] });
}

export function removeComponent({ permit, component }) {
  const components = permit.components.filter((each) => each !== component);
  return Object.assign(open({ permitId: permit.id }), { components });
}
