// A table over one of the server's paged reads.

import {box, button, element, fill, option} from './dom.js';
import {text} from './language.js';
import {errorNotice} from './notice.js';

/** @typedef {import('./api.js').Params} Params */
/** @typedef {import('./dom.js').Child} Child */

/**
 * @template T
 * @typedef {{title: string, className: string, cell: (record: T) => Child}} Column
 */

/**
 * A page, and what to show above it.
 * @template T
 * @typedef {import('./records.js').Page<T> & {notes?: Child[]}} Result
 */

const PAGE_SIZES = ['10', '25', '100'];

/** @type {<T>(columns: Column<T>[], records: T[]) => HTMLTableElement} */
export function table(columns, records) {
  const titles = columns.map(({title, className}) => element('th', {className}, title));
  const rows = records.map((record) =>
    element('tr', {}, ...columns.map(({title, className, cell}) => {
      const td = element('td', {className}, cell(record));
      td.dataset.title = title; // shown beside the value on a narrow screen
      return td;
    })));
  return element('table', {},
    element('thead', {}, element('tr', {}, ...titles)), element('tbody', {}, ...rows));
}

/**
 * @template T
 * @param {object} spec
 * @param {(query: Params) => Promise<Result<T>>} spec.read
 * @param {(reload: () => void) => Column<T>[]} spec.columns
 * @param {(query: Params) => string} spec.empty what to say where nothing is found
 * @param {(query: Params) => void} spec.onLoad told of each query, paging included
 * @returns {{node: HTMLElement, search: (filters: Params) => void, reload: () => void}}
 */
export function pagedTable({read, columns, empty, onLoad}) {
  /** @type {Params} */
  let query = {};
  const node = element('section', {className: 'results', tabIndex: -1});

  /** @type {(current: number) => Promise<void>} */
  async function turnTo(current) {
    await load({...query, current: String(current)});
    scrollTo(0, 0);
  }

  /** @type {(current: number, pages: number, page: Result<T>) => HTMLElement} */
  function pager(current, pages, {size, total}) {
    const sizes = element('select', {id: 'page-size', ariaLabel: text.pageSize},
      ...PAGE_SIZES.map((value) => option(value, text.perPage(value), size)));
    sizes.onchange = () => load({...query, size: sizes.value, current: '1'});
    /** @type {(id: 'previous'|'next', to: number) => HTMLElement} */
    const turn = (id, to) =>
      Object.assign(button(text[id], () => turnTo(to)), {id, disabled: to < 1 || to > pages});
    return box('pager',
      element('span', {role: 'status'}, text.pageOf(`${current}`, `${pages}`, total)),
      box('buttons', sizes, turn('previous', current - 1), turn('next', current + 1)));
  }

  /** @type {(...content: Child[]) => void} */
  function show(...content) {
    const focused = node.contains(document.activeElement) ? document.activeElement : null;
    fill(node, ...content);
    node.ariaBusy = null;
    // A keyboard user stays on the control that was rebuilt, or at least in the table.
    if (focused) {
      node.focus({preventScroll: true});
      document.getElementById(focused.id)?.focus({preventScroll: true});
    }
  }

  /** @type {(wanted: Params) => Promise<void>} */
  async function load(wanted) {
    query = wanted;
    if (node.isConnected) {
      onLoad(query);
    }
    node.ariaBusy = 'true';
    /** @type {Result<T>|HTMLElement} */
    const page = await read(wanted).catch(
      (failure) => errorNotice(failure, button(text.tryAgain, reload)));
    if (query !== wanted) {
      return; // a later search overtook this one
    }
    if (page instanceof HTMLElement) {
      show(page);
      return;
    }
    const current = Number(page.current);
    const pages = Math.ceil(Number(page.total) / Number(page.size));
    const notes = page.notes ?? [];
    if (pages === 0) {
      show(...notes, box('empty', empty(query)));
    } else if (current > pages) {
      await turnTo(pages);
    } else {
      show(...notes, table(columns(reload), page.records), pager(current, pages, page));
    }
  }

  /** @returns {Promise<void>} */
  function reload() {
    return load({...query});
  }

  /** @type {(filters: Params) => Promise<void>} */
  const search = (filters) => load(query.size ? {size: query.size, ...filters} : filters);

  return {node, search, reload};
}
