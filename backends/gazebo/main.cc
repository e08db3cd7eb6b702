// The Gazebo backend. Each world gets a server and one long run, in which a System blocks on the
// wire between steps. That is twice as fast as starting a run for each step.
#include "service.h"

#include <gz/common/Console.hh>
#include <gz/math/AxisAlignedBox.hh>
#include <gz/sim/EventManager.hh>
#include <gz/sim/Events.hh>
#include <gz/sim/Link.hh>
#include <gz/sim/Server.hh>
#include <gz/sim/System.hh>
#include <gz/sim/components/Collision.hh>
#include <gz/sim/components/ContactSensorData.hh>
#include <gz/sim/components/Geometry.hh>
#include <gz/sim/components/Gravity.hh>
#include <gz/sim/components/LinearVelocity.hh>
#include <gz/sim/components/Model.hh>
#include <gz/sim/components/Name.hh>
#include <gz/sim/components/Pose.hh>
#include <gz/sim/config.hh>
#include <sdf/Box.hh>
#include <sdf/Root.hh>

#include <unistd.h>

namespace {

namespace sim = gz::sim;
namespace components = gz::sim::components;
using gz::math::Vector3d;
using Entities = sim::EntityComponentManager;

void copy(double *to, const Vector3d &from) {
    to[0] = from.X();
    to[1] = from.Y();
    to[2] = from.Z();
}

void greet(service *wire) {
    service_greet(wire, "Gazebo", GZ_SIM_VERSION_FULL, SOURCE_SHA256);
}

class Lockstep : public sim::System, public sim::ISystemConfigure, public sim::ISystemPreUpdate {
  public:
    explicit Lockstep(service *wire) : wire(wire) {
        ee_ray_directions(rays);
    }

    void Configure(const sim::Entity &entity, const std::shared_ptr<const sdf::Element> &,
                   Entities &, sim::EventManager &manager) override {
        world = entity;
        events = &manager;
    }

    // The entities hold what the last step left, and `info` describes the step that follows.
    void PreUpdate(const sim::UpdateInfo &info, Entities &entities) override {
        if (stopped) {
            return;
        }
        if (rig == sim::kNullEntity) {
            findParts(entities);
            look(entities);
        } else {
            addContacts(entities);
            if (--stepsLeft == 0) {
                report(entities);
            }
        }
        if (stepsLeft == 0 && !awaitSteps(entities)) {
            stopped = true;
            events->Emit<sim::events::Stop>();
            return;
        }
        prepareStep(entities);
        state.time_ns = std::chrono::nanoseconds(info.simTime).count();
    }

  private:
    void findParts(Entities &entities) {
        entities.Each<components::Collision>([&](sim::Entity part, const components::Collision *) {
            const sim::Entity link = entities.ParentEntity(part);
            const sim::Entity model = entities.ParentEntity(link);
            const std::string &name = entities.Component<components::Name>(model)->Data();
            if (name == "rig") {
                rig = model;
                body = link;
                solid = part;
            } else {
                boxBits[part] = UINT64_C(1) << std::stoi(name.substr(1));
                const Vector3d centre = entities.Component<components::Pose>(model)->Data().Pos();
                const Vector3d size =
                    entities.Component<components::Geometry>(part)->Data().BoxShape()->Size();
                boxes.emplace_back(centre - size / 2, centre + size / 2);
            }
            return true;
        });
        entities.CreateComponent(solid, components::ContactSensorData());
    }

    void look(const Entities &entities) {
        service_scene scene{};
        scene.time_ns = state.time_ns;
        copy(scene.gravity, entities.Component<components::Gravity>(world)->Data());
        entities.Each<components::Model, components::Name, components::Pose>(
            [&](sim::Entity, const components::Model *, const components::Name *name,
                const components::Pose *pose) {
                auto &entity = scene.entities[scene.count++];
                snprintf(entity.name, sizeof entity.name, "%s", name->Data().c_str());
                copy(entity.position, pose->Data().Pos());
                return scene.count < SERVICE_MOST_ENTITIES;
            });
        service_describe(wire, &scene);
    }

    // False if the request is one for main().
    bool awaitSteps(const Entities &entities) {
        while (service_read(wire) == SERVICE_LOOK) {
            look(entities);
        }
        stepsLeft = wire->steps;
        state.touching = 0;
        return wire->verb == SERVICE_STEP;
    }

    void prepareStep(Entities &entities) {
        const Vector3d force(wire->force[0], wire->force[1], wire->force[2]);
        if (force.SquaredLength() > 0) {
            sim::Link(body).AddWorldWrench(entities, force, Vector3d::Zero);
        }
        if (wire->sense && !entities.Component<components::WorldLinearVelocity>(body)) {
            entities.CreateComponent(body, components::WorldLinearVelocity());
        }
    }

    void addContacts(const Entities &entities) {
        const auto &contacts = entities.Component<components::ContactSensorData>(solid)->Data();
        for (const auto &contact : contacts.contact()) {
            state.touching |= boxBits.at(contact.collision2().id());
        }
    }

    // DART casts rays only with Bullet's collision detector, whose contacts are not the ones that
    // SIM-3 certifies. So the rays meet the boxes of Gazebo's entities instead.
    double range(const Vector3d &origin, const double *ray) const {
        double nearest = EE_RAY_METRES;
        for (const auto &box : boxes) {
            const auto [hit, distance] =
                box.IntersectDist(origin, {ray[0], ray[1], ray[2]}, 0, EE_RAY_METRES);
            nearest = hit ? std::min(nearest, distance) : nearest;
        }
        return nearest;
    }

    void report(const Entities &entities) {
        const Vector3d position = entities.Component<components::Pose>(rig)->Data().Pos();
        copy(state.position, position);
        if (wire->sense) {
            copy(state.velocity, entities.Component<components::WorldLinearVelocity>(body)->Data());
            for (int i = 0; i < EE_RAY_COUNT; i++) {
                state.ranges[i] = range(position, rays[i]);
            }
        }
        service_report(wire, &state);
    }

    service *wire;
    sim::EventManager *events = nullptr;
    sim::Entity world = sim::kNullEntity;
    sim::Entity rig = sim::kNullEntity;
    sim::Entity body = sim::kNullEntity;
    sim::Entity solid = sim::kNullEntity;
    std::unordered_map<sim::Entity, uint64_t> boxBits;
    std::vector<gz::math::AxisAlignedBox> boxes;
    double rays[EE_RAY_COUNT][3]{};
    service_rig state{};
    long stepsLeft = 0;
    bool stopped = false;
};

// Returns with the next request read.
void runWorld(service *wire) {
    sdf::Root root;
    const sdf::Errors errors = root.LoadSdfString(wire->world);
    if (!errors.empty()) {
        service_refuse(wire, errors.front().Message().c_str());
        service_read(wire);
        return;
    }
    sim::ServerConfig config;
    config.SetSdfRoot(root);
    sim::Server server(config);
    if (!server.AddSystem(std::make_shared<Lockstep>(wire)).value_or(false) ||
        !server.Run(true, 0, false)) {
        service_abort("cannot run", "the Gazebo server");
    }
}

} // namespace

int main() {
    service wire;
    service_open(&wire);
    gz::common::Console::SetVerbosity(1);
    try {
        for (service_read(&wire); wire.verb != SERVICE_END;) {
            if (wire.verb == SERVICE_HELLO) {
                greet(&wire);
                service_read(&wire);
            } else if (wire.verb == SERVICE_LOAD) {
                runWorld(&wire);
            } else {
                service_abort("cannot go on", "no world is loaded");
            }
        }
    } catch (const std::exception &error) {
        service_abort("Gazebo failed", error.what());
    }
    // Gazebo's static destructors wait for its discovery threads.
    _exit(0);
}
