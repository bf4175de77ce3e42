# Uses no macro of a particular distribution, so that any rpmbuild can build it.

# Modules and the drivers' library are private.
%global __provides_exclude_from ^%{_libdir}/micro-seq/
%global __requires_exclude ^libmicroseq-dbi-

Name:           micro-seq
Version:        2.0.0
Release:        1%{?dist}
Summary:        Server for serial numbers that never repeat
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  cmake >= 3.18
BuildRequires:  gcc
BuildRequires:  gawk
BuildRequires:  lowdown
BuildRequires:  make
BuildRequires:  libdbi-devel
BuildRequires:  pkgconfig(glib-2.0) >= 2.68
BuildRequires:  pkgconfig(jansson)
BuildRequires:  libcsv-devel
BuildRequires:  pkgconfig(libevent) >= 2.1.12
BuildRequires:  pkgconfig(libevent_openssl)
BuildRequires:  pkgconfig(libpq)
BuildRequires:  pkgconfig(openssl) >= 3
BuildRequires:  pkgconfig(sqlite3) >= 3.35.5
BuildRequires:  pkgconfig(yaml-0.1)
Requires:       %{name}-common%{?_isa} = %{version}-%{release}
Requires(post): systemd

%description
micro-seq hands out business serial numbers, such as ORD0001 and
INV-2026-00042, and never the same one twice. This package has the server,
with its HTTP, line and Redis front ends.

%package common
Summary:        SQLite driver and shared code for micro-seq
Requires:       libdbi-dbd-sqlite%{?_isa}
Requires:       tzdata

%description common
What both the micro-seq server and its library load: the default driver,
SQLite, and the code that all drivers share.

%package mysql
Summary:        MySQL and MariaDB driver for micro-seq
Requires:       %{name}-common%{?_isa} = %{version}-%{release}
Requires:       libdbi-dbd-mysql%{?_isa}

%description mysql
Lets the micro-seq server and library keep counters in MySQL or MariaDB.

%package pgsql
Summary:        PostgreSQL driver for micro-seq
Requires:       %{name}-common%{?_isa} = %{version}-%{release}
Requires:       libdbi-dbd-pgsql%{?_isa}

%description pgsql
Lets the micro-seq server and library keep counters in PostgreSQL.

%package -n libmicroseq
Summary:        Library for serial numbers that never repeat
Requires:       %{name}-common%{?_isa} = %{version}-%{release}

%description -n libmicroseq
SeqApi gives a C program the engine of micro-seq without a server.

%package -n libmicroseq-devel
Summary:        Development files for micro-seq
Requires:       libmicroseq%{?_isa} = %{version}-%{release}

%description -n libmicroseq-devel
The headers for SeqApi, drivers and plugins, a pkg-config file and a CMake
package.

%prep
%setup -q

%build
%{?set_build_flags}
# The tests need database servers and a browser; scripts/test runs them.
cmake -S . -B build -DBUILD_TESTING=OFF \
    -DCMAKE_INSTALL_PREFIX=%{_prefix} \
    -DCMAKE_INSTALL_LIBDIR=%{_lib} \
    -DCMAKE_INSTALL_SYSCONFDIR=%{_sysconfdir} \
    -DCMAKE_INSTALL_DOCDIR=%{_docdir}/%{name}
cmake --build build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
# rpm looks for dependencies and debugging data only in executable files.
find %{buildroot}%{_libdir} -type f -name '*.so*' -exec chmod 755 {} +

%post
systemd-sysusers micro-seq.conf
systemd-tmpfiles --create micro-seq.conf
if [ "$1" -eq 1 ]; then
    systemctl --no-reload preset micro-seq.service || :
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%preun
if [ "$1" -eq 0 ]; then
    systemctl --no-reload disable micro-seq.service || :
    if [ -d /run/systemd/system ]; then
        systemctl stop micro-seq.service || :
    fi
fi

%postun
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    if [ "$1" -ge 1 ]; then
        systemctl try-restart micro-seq.service || :
    fi
fi
if [ "$1" -eq 0 ] && [ -d /var/lib/micro-seq ]; then
    echo "micro-seq: keeping the counters in /var/lib/micro-seq, so that no code is given twice."
fi

%post -n libmicroseq -p /sbin/ldconfig

%postun -n libmicroseq -p /sbin/ldconfig

%files
# No package owns /var/lib/micro-seq, so none can remove it. The group comes from tmpfiles.d.
%doc %{_docdir}/%{name}
%dir %attr(0750,root,root) %verify(not group) %{_sysconfdir}/micro-seq
%config(noreplace) %verify(not group) %{_sysconfdir}/micro-seq/micro-seq.yaml
%{_bindir}/micro-seq
%{_libdir}/micro-seq/plugin-*.so
%{_prefix}/lib/systemd/system/micro-seq.service
%{_prefix}/lib/sysusers.d/micro-seq.conf
%{_prefix}/lib/tmpfiles.d/micro-seq.conf
%{_mandir}/man1/micro-seq.1*
%{_mandir}/man5/micro-seq.yaml.5*

%files common
%license LICENSE
%dir %{_libdir}/micro-seq
%{_libdir}/micro-seq/driver-sqlite.so
%{_libdir}/micro-seq/libmicroseq-dbi-*.so

%files mysql
%{_libdir}/micro-seq/driver-mysql.so

%files pgsql
%{_libdir}/micro-seq/driver-pgsql.so

%files -n libmicroseq
%{_libdir}/libmicroseq.so.*

%files -n libmicroseq-devel
%{_includedir}/micro-seq
%{_libdir}/cmake/microseq
%{_libdir}/libmicroseq.so
%{_libdir}/pkgconfig/microseq.pc

%changelog
* Thu Dec 31 2026 micro-seq developers <developers@micro-seq.invalid> - 2.0.0-1
- Stop every server and SeqApi program, and back up, before upgrading: the tables
  go to schema 3, which earlier releases refuse. See CHANGELOG.md.

* Sat Dec 26 2026 micro-seq developers <developers@micro-seq.invalid> - 1.1.0-1
- The tables go from schema 1 to 2 at the first start; see docs/migration.md.
- Add the witness, tenants, series defined at run time, limits, confirmations,
  the audit, and a subcommand for every operation.

* Fri Dec 25 2026 micro-seq developers <developers@micro-seq.invalid> - 1.0.0-1
- First release.
